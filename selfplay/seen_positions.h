#pragma once

#include <atomic>
#include <vector>

#include "game/position.h"

namespace kifumill::selfplay {

// The positions that a worker's games have reached. Its size is fixed, so new ones push out some of
// the old. Thread-safe.
class SeenPositions {
 public:
  SeenPositions() : slots_(kSlots) {}

  // Notes the position. True if it, or a mirror image, was noted before with the same `context`.
  bool Visit(const game::Position& position, uint64_t context);

 private:
  static constexpr size_t kSlots = 1 << 19;  // About 10,000 games on 9x9.
  std::vector<std::atomic<uint64_t>> slots_;
};

}  // namespace kifumill::selfplay
