#pragma once

#include <string>
#include <string_view>

// The text in SGF's values.

namespace kifumill::go {

bool IsUtf8(std::string_view text);

// `text` with U+FFFD in the place of whatever is not UTF-8.
std::string ValidUtf8(std::string_view text);

// The text that a property's value stands for: valid UTF-8 with "\n" for every line end.
std::string UnescapeSgfText(std::string_view value);

}  // namespace kifumill::go
