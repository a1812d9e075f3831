#pragma once

#include <string>
#include <string_view>

// The character sets and escapes of SGF.

namespace kifumill::go {

// The value of the first CA property near the start of undecoded SGF; empty if there is none.
std::string_view DeclaredCharset(std::string_view sgf);

// Whether text in `charset` must be decoded before it is parsed. In Shift_JIS, GBK and Big5 the
// second byte of a character can look like a bracket or a backslash.
bool NeedsDecoding(std::string_view sgf, std::string_view charset);

// As UTF-8. Throws if `charset` is unknown or the bytes are not in it.
std::string DecodeCharset(std::string_view bytes, std::string_view charset);

// `text` with U+FFFD in the place of whatever is not UTF-8.
std::string ValidUtf8(std::string_view text);

// The text that a property's value stands for: valid UTF-8 with "\n" for every line end.
std::string UnescapeSgfText(std::string_view value);

}  // namespace kifumill::go
