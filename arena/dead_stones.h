#pragma once

#include "go/evaluator.h"
#include "go/scoring.h"

namespace kifumill::arena {

// The stones that would be captured if the game were played out, in rising order. The network plays
// it out several times, with each colour starting half of them, and a chain is dead if the opponent
// ends with its points more often than not. Stones in seki are alive. The answer is the same each
// time.
std::vector<go::Point> DeadStones(const go::Position& position, go::Evaluator& evaluator);

// The area score once those stones are taken off.
float ScoreWithout(std::span<const go::Point> dead, const go::Position& position);

}  // namespace kifumill::arena
