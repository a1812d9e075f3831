#pragma once

#include <span>

#include "cli/command.h"

namespace kifumill::cli {

// Sets the flags from `words`, left to right, so that a later value wins. Takes --name=value,
// --name value, --name and --noname for switches, --flagfile, and -- to end the flags. Throws
// UsageError for a flag that is unknown, another command's or out of range; in a flag file,
// another command's flag is passed over.
Invocation ParseCommandLine(const Command& command, std::span<const std::string> words);

// Gives the flags this command's own defaults.
void ApplyDefaults(const Command& command);

// Whether there is such a flag, and it is true or false.
bool IsSwitch(const std::string& name);

// A flag's present value, as a user would type it.
std::string FlagValue(const std::string& name);

}  // namespace kifumill::cli
