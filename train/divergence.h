#pragma once

#include "net/compiled_model.h"
#include "train/window.h"

namespace kifumill::train {

// The highest loss, the policy's and the value's together, that is not far worse than `last`. With
// a `ratio` of 1.5, a model at 3 allows 5.
double LossLimit(double last, double ratio, go::InputFormat input);

// Scores both models on the same few examples of the window, and throws Diverged if the candidate
// is over LossLimit. So it does if `training_loss` is, since averaged weights show damage late.
void CheckNotFarWorse(const net::CompiledModel& candidate, const net::CompiledModel& last,
                      std::optional<double> training_loss, const Window& window, double ratio,
                      int64_t step);

}  // namespace kifumill::train
