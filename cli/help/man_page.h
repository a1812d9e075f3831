#pragma once

#include <string>

namespace kifumill::cli {

// kifumill(1) in roff, with every command and flag.
std::string ManPage();

}  // namespace kifumill::cli
