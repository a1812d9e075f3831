#pragma once

#include <vector>

#include "go/move.h"

namespace kifumill::arena {

// The most stones that GTP's fixed placement has on this board.
int MaxFixedHandicap(int board_size);

// Their points. `stones` is from 2 to that.
std::vector<go::Point> FixedHandicap(int board_size, int stones);

}  // namespace kifumill::arena
