#pragma once

#include <set>

#include "train/window.h"

namespace kifumill::train {

// Keeps a Window filled with the newest of a folder's chunks, and counts how many examples have
// arrived. Its state goes into checkpoints, so that none is counted twice after a restart.
class ChunkFollower {
 public:
  ChunkFollower(Path folder, const net::Architecture& architecture, const WindowOptions& options);

  // Reads what is new. A damaged chunk is named in the log and skipped.
  void Refresh();

  const Window& window() const { return window_; }
  // Chunks that were already too old for the window when they were found do not count.
  int64_t examples_seen() const { return examples_seen_; }
  int64_t skipped() const { return skipped_; }

  std::vector<core::Variable> State() const;
  void Restore(const core::Checkpoint& checkpoint);

 private:
  Path folder_;
  WindowOptions options_;
  Window window_;
  // Fingerprints of names: those that examples_seen_ includes, and those this process has handled.
  std::set<int64_t> counted_;
  std::set<int64_t> handled_;
  int64_t examples_seen_ = 0;
  int64_t skipped_ = 0;
};

}  // namespace kifumill::train
