#pragma once

#include "cli/command.h"

namespace kifumill::cli {

std::string ProgramHelp();
std::string CommandHelp(const Command& command);

}  // namespace kifumill::cli
