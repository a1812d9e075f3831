#pragma once

#include <optional>
#include <string>
#include <string_view>

// The character sets of SGF. In Shift_JIS, GBK and Big5 the second byte of a character can look
// like a bracket or a backslash, so the wrong one does not just garble names: it loses moves.
// Nothing is guessed; text that could be read in two ways is refused.

namespace kifumill::go {

// Ends each message that an encoding could put right.
inline constexpr std::string_view kEncodingHint =
    "convert it to UTF-8, or import it with --encoding=NAME";

bool IsAscii(std::string_view text);

// Whether iconv knows `charset`, and SGF's own characters are the same in it as in ASCII.
bool IsSgfCharset(std::string_view charset);

// `sgf` as UTF-8, or empty if it is to be read as it stands. docs/import.md has the order in which
// `encoding`, which may be empty, and CA are tried. Throws if CA declares what does not fit.
std::optional<std::string> DecodeSgf(std::string_view sgf, std::string_view encoding);

// Whether a game in an unknown encoding has a "\]" that could as well be the second half of a
// character, and the end of its value.
bool HasDoubtfulEscape(std::string_view game);

}  // namespace kifumill::go
