#include "base/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <glog/logging.h>

namespace kifumill {
namespace {

constexpr double kRedrawSeconds = 0.25;
constexpr double kLogSeconds = 10;
constexpr int kBarWidth = 12;
constexpr const char* kEraseToLineEnd = "\x1b[K";

size_t TerminalColumns() {
  winsize window{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
}

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_) std::fputs(kEraseToLineEnd, stderr);
}

bool Progress::due() const {
  return since_shown_.seconds() >= (on_terminal_ ? kRedrawSeconds : kLogSeconds);
}

void Progress::Show(std::string_view text, std::optional<double> fraction_done) {
  since_shown_.Lap();
  if (!on_terminal_) {
    LOG(INFO) << text;
    return;
  }
  std::string line(text);
  if (fraction_done) {
    const auto filled = static_cast<size_t>(std::clamp(*fraction_done, 0.0, 1.0) * kBarWidth);
    line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), kBarWidth, text);
  }
  // The cursor goes back to the margin, so that a log line overwrites this one.
  fmt::print(stderr, "{}{}\r", line.substr(0, TerminalColumns() - 1), kEraseToLineEnd);
  drawn_ = true;
}

}  // namespace kifumill
