#pragma once

#include <unordered_set>

#include "store/run_directory.h"
#include "train/window.h"

namespace kifumill::train {

// Keeps a Window filled with the newest of a run's chunks, and counts how many examples have
// arrived. Its state goes into checkpoints, so that none is counted twice after a restart.
class ChunkFollower {
 public:
  ChunkFollower(store::RunDirectory run, const net::Architecture& architecture,
                const WindowOptions& options);

  // Reads what is new. A damaged chunk is named in the log and skipped, and one that could not be
  // read is tried again next time.
  void Refresh();

  const Window& window() const { return window_; }
  // Chunks that were already too old for the window when they were found do not count.
  int64_t examples_seen() const { return examples_seen_; }
  int64_t skipped() const { return skipped_ + std::ssize(unreadable_); }
  // Why a chunk cannot be read for now; empty if all can.
  std::string trouble() const { return unreadable_.empty() ? "" : unreadable_.begin()->second; }

  // The last damage, if chunks come and none of them can be used.
  std::optional<Error> starvation() const;

  std::vector<core::Variable> State() const;
  void Restore(const core::Checkpoint& checkpoint);

 private:
  store::RunDirectory run_;
  WindowOptions options_;
  Window window_;
  // Fingerprints of names: those that examples_seen_ includes, and those this process has handled.
  // None is ever dropped, since a chunk that a listing lacks may only be away.
  std::unordered_set<int64_t> counted_;
  std::unordered_set<int64_t> handled_;
  std::map<Path, std::string> unreadable_;
  int64_t examples_seen_ = 0;
  int64_t skipped_ = 0;
  int64_t skipped_in_a_row_ = 0;
  std::optional<Error> last_damage_;
};

}  // namespace kifumill::train
