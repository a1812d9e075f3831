#pragma once

#include <optional>
#include <string_view>

#include "base/clock.h"

namespace kifumill {

// A status line on standard error. On a terminal it redraws in place, with a bar; elsewhere it is
// a log line now and then. Not thread-safe.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Whether it is time for the next Show.
  bool due() const;
  void Show(std::string_view text, std::optional<double> fraction_done = std::nullopt);

 private:
  bool on_terminal_;
  bool drawn_ = false;
  Stopwatch since_shown_;
};

}  // namespace kifumill
