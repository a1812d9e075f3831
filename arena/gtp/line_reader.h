#pragma once

#include <optional>
#include <string>

#include "base/clock.h"

namespace kifumill::arena {

// A GTP command or a line of a reply. The longest real one, a list of all points, has 1,500 bytes.
inline constexpr size_t kMaxGtpLineBytes = 64 << 10;

// Lines from a file descriptor, which it does not own. Of a longer line than the limit it keeps
// one byte more than that, so that callers can tell.
class LineReader {
 public:
  explicit LineReader(int descriptor) : descriptor_(descriptor) {}

  // Whether Next would return at once. Waits up to `patience` for that.
  bool Ready(Seconds patience);
  // Without its line end. Empty at the end of the input.
  std::optional<std::string> Next();

 private:
  int descriptor_;
  std::string buffer_;
  size_t line_end_ = std::string::npos;
  bool ended_ = false;
};

}  // namespace kifumill::arena
