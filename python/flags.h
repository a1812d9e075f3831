#pragma once

#include "python/binding.h"
#include "settings/invocation.h"

// Python's callers give flags as the program's do, and get the same checks and the same settings of
// a run.

namespace kifumill::python {

// `selfplay`, without a model file.
settings::Invocation InvokeWorker(const Words& words);
// The part of `analyze` that searches, with self-play's options for exploring.
settings::Invocation InvokeSearch(const Words& words);
// `command` is "train" or "run", for a network of PyTorch's. Unless the user `has_net` or the run
// has been trained so before, that is a copy of ours, and begins as ours would.
settings::Invocation InvokeTrainer(const Words& words, std::string_view command, bool has_net);

// Self-play's schedules of boards and readouts go by this, where the network is Python's.
std::optional<int64_t> StepOfNewestModel(const store::RunDirectory& run);

// Each flag of the command, with its value as a Python number, bool or str.
nb::dict ValuesOf(const settings::Invocation& invocation);

}  // namespace kifumill::python
