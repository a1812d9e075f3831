#pragma once

#include "go/evaluator.h"
#include "go/scoring.h"

namespace kifumill::arena {

// A board counted as people count it: by area, once the dead stones are off. Lists are sorted.
struct Count {
  std::vector<go::Point> dead;
  go::Ownership owners;
  float score;  // Black's lead after komi.
  // Living stones beside a point that neither side can fill.
  std::vector<go::Point> in_seki = {};
  // Points whose owner further play could well change: open borders, and fights.
  std::vector<go::Point> open = {};
};

// With these dead stones, whoever chose them.
Count CountWithout(std::vector<go::Point> dead, const go::Position& position);

// The network plays the game out several times, with each colour starting half of them. A chain is
// dead if the opponent ends with its points more often than not. The answer is the same each time.
Count Judge(const go::Position& position, go::Evaluator& evaluator);

// Judge, if the game is nearly over: at most a tenth of the board is open. Finding that it is not
// usually costs far less than Judge does.
std::optional<Count> JudgeIfEnding(const go::Position& position, go::Evaluator& evaluator);

}  // namespace kifumill::arena
