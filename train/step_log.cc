#include "train/step_log.h"

#include <utility>

namespace kifumill::train {

void StepLog::Step(Learner& learner, const Batch& batch, std::optional<double> fraction_done) {
  constexpr int64_t kStepsPerEvent = 10;
  if (!progress_) progress_.emplace();
  const Stopwatch clock;
  const Losses losses = summary_.last = learner.Step(batch);
  step_seconds_ += clock.seconds();
  summary_.examples += batch.size();
  sum_ = {sum_.total + losses.total, sum_.policy + losses.policy, sum_.value + losses.value};
  ++summed_steps_;

  if (summary_.steps++ % kStepsPerEvent == 0) {
    events_.Write(learner.global_step(), {{"loss/total", losses.total},
                                          {"loss/policy", losses.policy},
                                          {"loss/value", losses.value}});
  }
  if (progress_->due()) {
    progress_->Show(fmt::format("step {}: policy {:.3f}, value {:.3f}; {:.0f} examples a second",
                                learner.global_step(), losses.policy, losses.value,
                                static_cast<double>(summary_.examples) / step_seconds_),
                    fraction_done);
  }
}

Losses StepLog::TakeMeanLosses() {
  progress_.reset();
  const Losses sum = std::exchange(sum_, {});
  const auto steps = static_cast<double>(std::max<int64_t>(std::exchange(summed_steps_, 0), 1));
  return {sum.total / steps, sum.policy / steps, sum.value / steps};
}

}  // namespace kifumill::train
