#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace kifumill::remote {

// Of the pieces one after another, as 64 hexadecimal digits.
std::string Sha256(std::initializer_list<std::string_view> pieces);

}  // namespace kifumill::remote
