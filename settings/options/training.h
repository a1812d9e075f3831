#pragma once

#include "settings/invocation.h"
#include "train/trainer.h"

namespace kifumill::settings {

// Also checks the flags against each other and against this CPU.
train::TrainerOptions TrainerFrom(const Invocation& invocation);

}  // namespace kifumill::settings
