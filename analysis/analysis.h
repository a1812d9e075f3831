#pragma once

#include <set>

#include "analysis/options.h"

namespace kifumill::analysis {

struct Summary {
  int64_t games = 0;  // These two include what was there already.
  int64_t positions = 0;
  int64_t games_there_already = 0;
  int64_t skipped = 0;              // Games, or whole files.
  int64_t games_at_other_komi = 0;  // Than the only one that the model knows.
  std::set<int> boards = {};
  int64_t evaluations = 0;
  size_t inputs_read = 0;
};

// Searches each position of each game that options.output_dir does not hold yet, and writes what it
// finds there. Bad input is skipped, and a failure to write throws. `on_progress` is called by one
// thread at a time.
Summary Analyze(
    std::span<const Path> files, const Options& options,
    const std::function<void(const Summary&)>& on_progress = [](const Summary&) {});

}  // namespace kifumill::analysis
