#pragma once

#include <cstdint>
#include <span>

#include "go/move.h"

namespace kifumill::go {

// A number that is equal for a game and its seven mirror images, whatever passes end them. `stones`
// is the board before the first move. Records store it, so the formula is fixed.
uint64_t FamilyOf(int board_size, std::span<const Color> stones, std::span<const Move> moves);

}  // namespace kifumill::go
