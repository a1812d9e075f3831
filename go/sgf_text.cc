#include "go/sgf_text.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include <boost/nowide/utf/convert.hpp>

#include "base/error.h"
#include "base/text.h"

namespace kifumill::go {
namespace {

// Editors declare these three but write their supersets, so browsers read them so too. Besides,
// iconv's own Shift_JIS would turn SGF's backslash into a yen sign.
std::string IconvName(std::string_view charset) {
  std::string name = Lowercase(charset);
  if (name == "shift_jis" || name == "shift-jis" || name == "sjis") return "CP932";
  if (name == "gb2312") return "GB18030";
  if (name == "euc-kr") return "CP949";
  return name;
}

}  // namespace

std::string_view DeclaredCharset(std::string_view sgf) {
  constexpr size_t kLongestName = 40;
  constexpr size_t kLongestRoot = 1 << 20;
  sgf = sgf.substr(0, kLongestRoot);
  for (size_t open = 0; (open = sgf.find('[', open)) != std::string_view::npos; ++open) {
    const std::string_view before = sgf.substr(0, open);
    if (!before.ends_with("CA") && !before.ends_with("ca")) continue;
    const size_t previous = before.substr(0, open - 2).find_last_not_of(" \t\r\n");
    if (previous == std::string_view::npos || (sgf[previous] != ']' && sgf[previous] != ';')) {
      continue;
    }
    // Inside a comment the closing bracket would be escaped.
    const std::string_view rest = sgf.substr(open + 1, kLongestName);
    const size_t close = rest.find_first_of("]\\");
    if (close != std::string_view::npos && rest[close] == ']') return Trim(rest.substr(0, close));
  }
  return {};
}

bool NeedsDecoding(std::string_view sgf, std::string_view charset) {
  const std::string name = Lowercase(charset);
  if (name.empty() || name == "utf-8" || name == "utf8") return false;
  constexpr char kEscape = 0x1b;  // ISO-2022 has no high bytes.
  return std::ranges::any_of(sgf, [](unsigned char c) { return c > 0x7f || c == kEscape; });
}

std::string DecodeCharset(std::string_view bytes, std::string_view charset) {
  // No character set needs more than three bytes of UTF-8 for one of its own.
  std::string text(3 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();

  iconv_t converter = iconv_open("UTF-8", IconvName(charset).c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    Fail("CA[{}] names no known character set", Excerpt(charset));
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0 || text.find('[') == std::string::npos) {
    Fail("the text is not in {}, which CA declares", Excerpt(charset));
  }
  return text;
}

std::string ValidUtf8(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

std::string UnescapeSgfText(std::string_view value) {
  std::string text;
  for (size_t i = 0; i < value.size(); ++i) {
    const bool escaped = value[i] == '\\' && i + 1 < value.size();
    if (escaped) ++i;
    if (value[i] != '\r' && value[i] != '\n') {
      text += value[i];
      continue;
    }
    if (value.substr(i).starts_with("\r\n")) ++i;
    if (!escaped) text += '\n';  // An escaped line end only wraps the file.
  }
  return ValidUtf8(text);
}

}  // namespace kifumill::go
