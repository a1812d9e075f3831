#pragma once

#include <cstdint>
#include <string>

#include "monitor/metric.h"

namespace kifumill::selfplay {

// What a worker has done since it began.
struct Totals {
  std::string model;  // The present one.
  std::string kernel;
  int64_t games = 0;
  int64_t holdout_games = 0;
  int64_t examples = 0;  // Of finished games, held out or not.
  int64_t moves = 0;     // Of unfinished games too.
  int64_t evaluations = 0;
  int64_t cache_hits = 0;
  int64_t resignations = 0;
  int64_t checked_resignations = 0;  // See ResignationMonitor.
  int64_t wrong_resignations = 0;
  float resign_threshold = 1;
  double seconds = 0;  // By the clock; the next three are summed over threads.
  double search_seconds = 0;
  double network_seconds = 0;
  double output_seconds = 0;
};

// Of a worker that did the one and then the other.
Totals Joined(const Totals& earlier, Totals later);

// One line of rates.
std::string FormatProgress(const Totals& totals);
// A few lines, for the end.
std::string FormatReport(const Totals& totals);
monitor::Metrics MetricsOf(const Totals& totals);

}  // namespace kifumill::selfplay
