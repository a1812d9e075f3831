#pragma once

#include "cli/network_flags.h"
#include "train/trainer.h"

// What `train` and `run` share.

namespace kifumill::cli {

// With the network's.
Flags TrainerFlags();
train::TrainerOptions TrainerFromFlags(const Invocation& invocation);

}  // namespace kifumill::cli
