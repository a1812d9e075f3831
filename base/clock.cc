#include "base/clock.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "base/surroundings.h"
#include "base/text.h"

namespace kifumill {

int64_t UnixMicros() {
  if (Surroundings::simulated) return Surroundings::simulated->UnixMicros();
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_epoch).count();
}

double ThreadSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double Stopwatch::Lap() {
  const Clock::time_point start = std::exchange(start_, Clock::now());
  return Seconds(start_ - start).count();
}

bool SleepFor(Seconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

std::optional<Seconds> ParseDuration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  static constexpr std::array<Unit, 5> kUnits = {
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}};
  constexpr double kTenYears = 10 * 366 * 86400.0;

  const std::string spelled = Lowercase(text) + (ParseNumber<double>(text) ? "s" : "");
  std::string_view rest = spelled;
  double total = 0;
  do {
    double count = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
    if (error != std::errc() || count < 0) return std::nullopt;
    rest.remove_prefix(end - rest.data());
    const auto* unit =
        std::ranges::find_if(kUnits, [&](const Unit& u) { return rest.starts_with(u.first); });
    if (unit == kUnits.end()) return std::nullopt;
    rest.remove_prefix(unit->first.size());
    total += count * unit->second;
  } while (!rest.empty());
  return total <= kTenYears ? std::optional(Seconds(total)) : std::nullopt;
}

std::string FormatDuration(double seconds) {
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 60) return fmt::format("{:.1f}s", seconds);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace kifumill
