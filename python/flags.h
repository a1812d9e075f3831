#pragma once

#include "python/binding.h"
#include "settings/invocation.h"

// Python's callers give flags as the program's do, and get the same checks and the same settings of
// a run.

namespace kifumill::python {

// `selfplay`, without a model file.
settings::Invocation InvokeWorker(const Words& words);
// `train` and `run`, for a network of PyTorch's.
settings::Invocation InvokeTrainer(const Words& words);

// Each flag of the command, with its value as a Python number, bool or str.
nb::dict ValuesOf(const settings::Invocation& invocation);

}  // namespace kifumill::python
