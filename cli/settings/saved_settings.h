#pragma once

#include "cli/command.h"
#include "store/run_directory.h"

namespace kifumill::cli {

// Saves the flags that a command runs with as settings/COMMAND-FINGERPRINT.flags, a flag file that
// repeats them, and returns its path. Equal settings share one file, however many processes save
// them at once.
Path SaveSettings(const Invocation& invocation, const RunDirectory& run);

}  // namespace kifumill::cli
