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

// Throws if no run can have these settings. It writes nothing.
RunPlan PlanRun(const Invocation& invocation);

// Takes the run over, and stores the plan.
store::RunOwner TakeOver(const Invocation& invocation, const RunPlan& plan,
                         const std::stop_token& stop);

// For when training diverges, so that a mistyped setting does not outlive its command.
void UndoTrainingSettings(const Invocation& invocation, const RunPlan& plan,
                          const store::RunOwner& owner);

// Both of those around `work`.
int AsOwner(const Invocation& invocation, const RunPlan& plan, const std::stop_token& stop,
            const std::function<int(store::RunOwner&)>& work);

}  // namespace kifumill::cli
