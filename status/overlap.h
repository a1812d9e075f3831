#pragma once

#include "status/findings.h"

namespace kifumill::status {

// How far a run's games repeat each other, and how far its holdout is also trained on.
struct Overlap {
  int64_t games = 0;  // For training.
  int64_t examples = 0;
  // With all the positions and the winner of an earlier one. Short games do so by chance.
  int64_t repeated_games = 0;
  int64_t repeated_examples = 0;  // Of those with more moves than the board has lines.

  int64_t holdout_games = 0;
  int64_t holdout_examples = 0;
  // Held-out games whose family also has a training game.
  int64_t split_games = 0;
  // Held-out examples whose planes are in a training game. Openings always are.
  int64_t shared_examples = 0;
};

// Reads every game, and passes over damaged files. It keeps a few words for each training game and
// each held-out example.
Overlap MeasureOverlap(const store::RunDirectory& run, int threads);

std::vector<Finding> Diagnose(const Overlap& overlap);

}  // namespace kifumill::status
