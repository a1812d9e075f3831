#include "arena/gtp/line_reader.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>

namespace kifumill::arena {

bool LineReader::Ready(Seconds patience) {
  for (const Stopwatch waited; line_end_ == std::string::npos && !ended_;) {
    // An hour at a time, since poll counts milliseconds in an int.
    const double left = std::clamp(patience.count() - waited.seconds(), 0.0, 3600.0);
    pollfd input = {descriptor_, POLLIN, 0};
    if (poll(&input, 1, static_cast<int>(std::ceil(1000 * left))) > 0) {
      std::array<char, 16 << 10> bytes;
      const ssize_t count = read(descriptor_, bytes.data(), bytes.size());
      ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
      buffer_.resize(std::min(buffer_.size(), kMaxGtpLineBytes + 1));
      const size_t searched = buffer_.size();
      buffer_.append(bytes.data(), std::max<ssize_t>(count, 0));
      line_end_ = buffer_.find('\n', searched);
    }
    if (left == 0) break;
  }
  return line_end_ != std::string::npos || ended_;
}

std::optional<std::string> LineReader::Next() {
  while (!Ready(Seconds(3600))) {
  }
  if (buffer_.empty()) return std::nullopt;
  std::string line = buffer_.substr(0, std::min(line_end_, kMaxGtpLineBytes + 1));
  buffer_.erase(0, line_end_ == std::string::npos ? line_end_ : line_end_ + 1);
  line_end_ = buffer_.find('\n');
  return line;
}

}  // namespace kifumill::arena
