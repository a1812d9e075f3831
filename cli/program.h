#pragma once

#include <span>

#include "cli/command.h"

namespace kifumill::cli {

// Sends the log to standard error. Once in a process.
void StartLogging();

// The whole program, from its arguments to its exit status.
int Main(std::span<const std::string> words);

}  // namespace kifumill::cli
