#pragma once

#include <span>

#include "cli/command.h"

namespace kifumill::cli {

// Reads the flags in `words`, left to right, so that a later value wins. Takes --name=value,
// --name value, --name and --noname for switches, --flagfile, and -- to end the flags. Throws
// UsageError for a flag that is unknown, another command's or out of range; in a flag file,
// another command's flag is passed over.
Given ParseCommandLine(const Command& command, std::span<const std::string> words);

}  // namespace kifumill::cli
