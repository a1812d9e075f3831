#pragma once

#include <span>

#include "cli/command.h"

namespace kifumill::cli {

// Sends the log to standard error. Once in a process.
void StartLogging();

// Throws UsageError if there is none.
const Command& FindCommand(const std::string& name);

// Gives every flag its value: from `words`, or else from the run, or else from the recipe.
Invocation Invoke(const Command& command, std::span<const std::string> words);

// The whole program, from its arguments to its exit status.
int Main(std::span<const std::string> words);

}  // namespace kifumill::cli
