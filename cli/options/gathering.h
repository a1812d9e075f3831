#pragma once

#include "cli/command.h"
#include "gather/options.h"

namespace kifumill::cli {

// Throws if the run's ledger is damaged, or a later release's.
gather::Options GatherFromFlags(const Invocation& invocation, const store::Settings& of_run);

}  // namespace kifumill::cli
