#pragma once

#include <string>

namespace kifumill::cli {

// A bash script that completes commands, their flags, and the values of flags that have a list.
std::string BashCompletion();

}  // namespace kifumill::cli
