#pragma once

#include "base/progress.h"
#include "train/event_file.h"
#include "train/learner.h"

namespace kifumill::train {

struct Summary {
  int64_t steps = 0;
  int64_t examples = 0;
  Losses last = {};  // Of the last step.
  int64_t skipped_files = 0;
  double seconds = 0;
};

// Takes training steps and keeps their books: progress, TensorBoard's curves and mean losses.
class StepLog {
 public:
  StepLog(const Path& event_folder, FileSystem& fs) : events_(event_folder, fs) {}

  void Step(Learner& learner, const Batch& batch, std::optional<double> fraction_done);

  // Over the steps since the last call.
  Losses TakeMeanLosses();
  int64_t steps_since_mean() const { return summed_steps_; }
  Summary& summary() { return summary_; }
  EventFile& events() { return events_; }

 private:
  EventFile events_;
  std::optional<Progress> progress_;
  Summary summary_;
  double step_seconds_ = 0;
  Losses sum_;
  int64_t summed_steps_ = 0;
};

}  // namespace kifumill::train
