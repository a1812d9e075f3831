#pragma once

#include <string_view>

namespace kifumill::cli {

// The bytes of pretrained/9x9.minigo, which the program carries so that it can play anywhere.
std::string_view BuiltInModel();

}  // namespace kifumill::cli
