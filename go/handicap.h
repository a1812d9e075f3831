#pragma once

#include <vector>

#include "go/move.h"

namespace kifumill::go {

// The most stones that GTP's fixed placement has on this board.
int MaxFixedHandicap(int board_size);

// Their points. `stones` is from 2 to that.
std::vector<Point> FixedHandicap(int board_size, int stones);

}  // namespace kifumill::go
