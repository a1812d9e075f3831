#pragma once

#include <nlohmann/json.hpp>

#include "store/run_directory.h"

namespace kifumill::cli {

struct RunInspection {
  nlohmann::ordered_json summary;
  std::string text;
  bool agrees = false;
};

// Whether `path` has had a trainer, or holds data/selfplay or data/training_chunks.
bool IsRunDirectory(const Path& path);

// Audits that the run's games, ledger and chunks agree, and diagnoses it.
RunInspection InspectRun(const store::RunDirectory& run, int threads);

}  // namespace kifumill::cli
