#pragma once

#include "train/learner.h"

// A shallow network plays more games and learns the basics sooner; a deep one learns more in the
// end. So a run starts shallow and adds blocks.

namespace kifumill::train {

struct GrowthOptions {
  int max_blocks = 0;
  // When the third block comes. Each further one waits until the steps have doubled.
  int64_t first_step = 4000;
};

// Only a pooling network grows: Minigo's numbers its heads after its blocks.
bool IsDueToGrow(const GrowthOptions& options, const net::Architecture& architecture, int64_t step);

// The same function, averages and optimizer state, with a last block that as yet adds nothing.
std::unique_ptr<Learner> WithAnotherBlock(Learner& learner, const LearnerOptions& options);

}  // namespace kifumill::train
