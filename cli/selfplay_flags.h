#pragma once

#include "cli/model_flags.h"
#include "selfplay/options.h"

// What `selfplay` and `run` share.

namespace kifumill::cli {

Flags SelfplayFlags();
selfplay::Options SelfplayFromFlags(const Invocation& invocation);

}  // namespace kifumill::cli
