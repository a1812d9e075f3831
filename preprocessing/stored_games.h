#pragma once

#include <functional>
#include <vector>

#include "base/file_system.h"
#include "go/move.h"
#include "preprocessing/example.h"

namespace kifumill::preprocessing {

// What the examples of one game say about it as a whole.
struct StoredGame {
  Example first;
  std::vector<uint64_t> positions = {};  // A hash of each example's planes.
  std::vector<go::Move> moves = {};      // As far as the examples name them.

  // The one that it states. Older imports have that of their moves, and other games their own.
  uint64_t Family() const;
  // Equal for games with the same positions and the same winner.
  uint64_t Contents() const;
};

// Visits the games of a file that is not shuffled, for as long as `visit` returns true. A file of
// Minigo's is one game. Throws, naming the file, if it is damaged.
void ForEachGame(const Path& file, FileSystem& fs,
                 const std::function<bool(const StoredGame&)>& visit);

}  // namespace kifumill::preprocessing
