#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace kifumill {

using Seconds = std::chrono::duration<double>;

int64_t UnixMicros();
// The CPU time that the calling thread has had.
double ThreadSeconds();

class Stopwatch {
 public:
  double seconds() const { return Seconds(Clock::now() - start_).count(); }
  // The seconds so far; starts again from zero.
  double Lap();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Returns false if `stop` cut the sleep short.
bool SleepFor(Seconds duration, const std::stop_token& stop);

// Reads "500ms", "30s", "1.5m", "1h30m" or "7d", up to ten years. A bare number is seconds.
std::optional<Seconds> ParseDuration(std::string_view text);

// "4.2s", "3m05s" or "2h10m".
std::string FormatDuration(double seconds);

}  // namespace kifumill
