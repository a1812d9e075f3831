#pragma once

#include "cli/command.h"
#include "train/trainer.h"

namespace kifumill::cli {

// Also checks the flags against each other and against this CPU.
train::TrainerOptions TrainerFromFlags(const Invocation& invocation);

}  // namespace kifumill::cli
