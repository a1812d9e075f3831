#include "status/examiner.h"

#include <glog/logging.h>

#include "base/clock.h"
#include "store/disk_space.h"

namespace kifumill::status {

Examiner::Examiner(store::RunDirectory run)
    : run_(std::move(run)), thread_([this](const std::stop_token& stop) {
        constexpr double kLeastPause = 5;
        // So it takes at most a two-hundredth of a core, however large the run.
        constexpr double kPausePerSecondOfWork = 200;
        for (bool is_last = false; !is_last;) {
          const double before = ThreadSeconds();
          Examine();
          const double pause = kPausePerSecondOfWork * (ThreadSeconds() - before);
          is_last = !SleepFor(Seconds(std::max(pause, kLeastPause)), stop);
        }
        Examine();
      }) {}

std::vector<Finding> Examiner::findings() const {
  const std::scoped_lock lock(mutex_);
  return findings_;
}

void Examiner::Examine() try {
  const Symptoms symptoms = ReadSymptoms(run_);
  if (symptoms.bytes_per_second && !std::exchange(has_forecast_disk_, true)) {
    LOG(INFO) << "Without pruning, "
              << store::DescribeForecast(symptoms.room_on_disk, *symptoms.bytes_per_second);
  }
  std::vector<Finding> findings = Diagnose(symptoms);
  std::set<std::string> kinds;
  for (const auto& [kind, message, advice] : findings) {
    LOG_IF(WARNING, !logged_kinds_.contains(kind))
        << message << ' ' << advice << " [" << kind << ']';
    kinds.insert(kind);
  }
  logged_kinds_ = std::move(kinds);
  const std::scoped_lock lock(mutex_);
  findings_ = std::move(findings);
} catch (const std::exception& error) {
  // The role that needs the file reports it, and the next round may find it whole.
  VLOG(1) << error.what();
}

}  // namespace kifumill::status
