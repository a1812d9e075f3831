#pragma once

#include <vector>

#include "base/file_system.h"

namespace kifumill::arena {

// One line of a tournament's results.jsonl. docs/formats.md lists the keys.
struct StoredGame {
  // Games are reused only if these three are equal, letter for letter.
  std::string conditions;
  std::string player;
  std::string opponent;
  int64_t game = 0;
  uint64_t identity = 0;
  int half_points = 0;
};

// None if there is no file. An unfinished last line is passed over, and any other bad one throws.
std::vector<StoredGame> ReadResults(const Path& file);

// Holds the file's lock, and adds to it durably.
class ResultsWriter {
 public:
  // Throws if another tournament has the file.
  explicit ResultsWriter(Path file);
  void Append(const StoredGame& game);

 private:
  Path file_;
  std::unique_ptr<HeldLock> lock_;
  uint64_t bytes_ = 0;
};

}  // namespace kifumill::arena
