#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The syntax of flag files, as docs/flags.md gives it. It knows nothing of which flags exist.

namespace kifumill::settings {

inline constexpr size_t kMaxFlagFileBytes = 1 << 20;

struct FlagLine {
  int number;        // From 1.
  std::string name;  // As typed, without the leading dashes.
  std::optional<std::string> value = {};
  bool quoted = false;
};

// The lines that set a flag. Throws an Error without a path, "line N: CAUSE".
std::vector<FlagLine> ParseFlagFile(std::string_view bytes);

// "--name=value", quoted if ParseFlagFile would not give `value` back otherwise.
std::string FormatFlagLine(std::string_view name, std::string_view value);

}  // namespace kifumill::settings
