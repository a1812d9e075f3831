#pragma once

#include "base/random.h"
#include "go/position.h"

namespace kifumill::test {

// Reads a square diagram of X, O and dots. White space is ignored.
go::Board BoardOf(std::string_view diagram);

// Plays moves such as "D4 pass C3", expecting each to be legal.
void PlayAll(go::Position& position, std::string_view moves);

// A uniformly random legal move, which is a pass only if nothing else is legal.
go::Move RandomMove(const go::Position& position, Random& random);

}  // namespace kifumill::test
