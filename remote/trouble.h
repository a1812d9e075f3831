#pragma once

#include <mutex>

#include "base/clock.h"

namespace kifumill::remote {

// Why a job that is tried again and again is failing. The log hears of it once a minute at most,
// and when it ends. Thread-safe.
class Trouble {
 public:
  void Note(const std::string& cause);
  void Clear();

  // Empty, and zero, while all is well.
  std::string cause() const;
  Seconds duration() const;

 private:
  mutable std::mutex mutex_;
  std::string cause_;
  Stopwatch since_begun_;
  Stopwatch since_logged_;
};

}  // namespace kifumill::remote
