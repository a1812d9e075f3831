#pragma once

#include <stop_token>

#include "cli/command.h"
#include "train/trainer.h"

// What `bootstrap`, `train` and `run` share: they own a run, and store its settings.

namespace kifumill::cli {

struct RunPlan {
  train::TrainerOptions trainer;
  store::Settings manifest;
};

// Settles the flags against the checkpoint that training would start from. Throws if that, the
// flags and the run's data do not fit together. It writes nothing.
RunPlan PlanRun(const Invocation& invocation);

// Takes the run over, stores the plan, and calls `work`. If training then diverges, the run gets
// its earlier settings back, so that a mistyped one does not outlive its command.
int AsOwner(const Invocation& invocation, const RunPlan& plan, const std::stop_token& stop,
            const std::function<int(store::RunOwner&)>& work);

}  // namespace kifumill::cli
