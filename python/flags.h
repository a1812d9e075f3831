#pragma once

#include "cli/command.h"
#include "python/binding.h"

// Python's callers give flags as the program's do, and get the same checks and the same settings of
// a run. Flags are global, so these need the GIL, and their results must be used before it is let
// go.

namespace kifumill::python {

// `selfplay`, without a model file.
cli::Invocation InvokeWorker(const Words& words);
// `train` and `run`, for a network of PyTorch's.
cli::Invocation InvokeTrainer(const Words& words);

// Each flag of the command, with its value as a Python number, bool or str.
nb::dict ValuesOf(const cli::Invocation& invocation);

}  // namespace kifumill::python
