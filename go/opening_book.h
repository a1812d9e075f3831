#pragma once

#include <set>

#include "base/file_system.h"
#include "go/opening.h"

namespace kifumill::go {

// The openings of one board: the last position of each game in some SGF. Games on other boards are
// passed over.
class OpeningBook {
 public:
  static constexpr size_t kMaxOpenings = 1'000'000;

  // Both throw, naming the source, if a game is unusable or none is on this board.
  OpeningBook(const Path& file_or_folder, int board_size);
  OpeningBook(std::string_view sgf, const std::string& name, int board_size);

  size_t size() const { return openings_.size(); }
  // Each seed has its own order of the openings, which repeats after size().
  const Opening& At(uint64_t index, uint64_t seed) const;
  uint64_t fingerprint() const { return fingerprint_; }

  // Games are played at one komi, whatever their openings state.
  void WarnIfMadeForOther(float komi) const;

 private:
  void Add(std::string_view sgf, const std::string& file);
  void CheckNotEmpty() const;

  std::string name_;
  int board_size_;
  std::vector<Opening> openings_;
  std::set<float> komis_;
  std::set<int> other_sizes_;
  uint64_t fingerprint_ = 0;
};

}  // namespace kifumill::go
