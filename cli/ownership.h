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

// Whoever names a number of blocks gets just that many, whatever the recipe's growth.
void SettleGrowth(const Invocation& invocation);

// A run that begins with imports takes their komi and counting, if its planes cannot show a komi.
// Throws if they have several, or another than the user's.
void SettleImportedTerms(const Invocation& invocation);

// Fits the strong recipe to the cores and the time of a run on one machine. What the user or the
// run has decided stays.
void SettleScale(const Invocation& invocation, int threads, std::optional<Seconds> duration);

// Settles the flags against the checkpoint that training would start from. Throws if that, the
// flags and the run's data do not fit together. It writes nothing.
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
