#include "go/sgf/text.h"

#include <boost/nowide/utf/convert.hpp>

namespace kifumill::go {

bool IsUtf8(std::string_view text) { return ValidUtf8(text) == text; }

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
