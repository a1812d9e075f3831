#pragma once

#include <mutex>

#include "analysis/options.h"
#include "analysis/study.h"

// An analysis is written in parts: STEM-ID.sgf, STEM-ID.jsonl and STEM-ID.tfrecord.zz. The records
// get their name last, and they alone say which games are done. analysis.json holds the settings.

namespace kifumill::analysis {

bool IsPartName(std::string_view name);

// Throws if the folder holds an analysis with other settings. It writes nothing.
void CheckOutputFolder(const Options& options);

// Held by one process at a time. Nothing is created before the first part. Thread-safe.
class OutputFolder {
 public:
  // `options` must outlive it.
  explicit OutputFolder(const Options& options);

  // Whether the game was done before this began.
  bool Holds(uint64_t id) const;
  void WritePart(const std::string& stem, std::span<const Study> studies);

 private:
  void Claim();

  const Options& options_;
  std::vector<uint64_t> done_;  // Sorted.
  std::mutex mutex_;
  std::unique_ptr<HeldLock> lock_;
};

}  // namespace kifumill::analysis
