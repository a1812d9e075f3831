#pragma once

#include "core/checkpoint.h"
#include "store/run_directory.h"

namespace kifumill::train {

// Only checkpoints that a Trainer saved have this.
inline constexpr const char* kSamplesTrainedName = "kifumill/samples_trained";

struct Start {
  core::Checkpoint checkpoint;
  // It is the run's own, and knows which examples have been trained on.
  bool resumes = false;
};

// The newest checkpoint of the run that a trainer saved and that is whole. Damaged ones are named
// in the log and counted. One that merely cannot be read now throws.
std::optional<core::Checkpoint> LastTrained(const store::RunDirectory& run, int& damaged);

// Where training goes on from: LastTrained, or else `named`, or else the run's newest checkpoint.
// Empty for a run that has yet to begin. Throws if that would put a beginner in place of what the
// run has learnt. It writes nothing.
std::optional<Start> FindStart(const store::RunDirectory& run, const Path& named);

// Throws if checkpoints after `start` are gone. One that is damaged is passed over with a warning,
// but that would go unnoticed.
void CheckNotBehind(const store::RunDirectory& run, const Path& start);

}  // namespace kifumill::train
