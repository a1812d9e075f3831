#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "status/findings.h"

namespace kifumill::status {

// Diagnoses a run every few seconds on a thread of its own, and once more when it is destroyed. It
// logs each finding when that appears, and early on how long the disk will last.
class Examiner {
 public:
  explicit Examiner(store::RunDirectory run);

  // From any thread.
  std::vector<Finding> findings() const;

 private:
  void Examine();

  const store::RunDirectory run_;
  std::set<std::string> logged_kinds_;
  bool has_forecast_disk_ = false;
  mutable std::mutex mutex_;
  std::vector<Finding> findings_;
  std::jthread thread_;
};

}  // namespace kifumill::status
