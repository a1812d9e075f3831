#pragma once

#include <map>
#include <set>

#include "rating/fit.h"
#include "rating/scoreboard.h"

namespace kifumill::arena {

// A game between two players, by their numbers. The player's is the lower.
struct Fixture {
  size_t player = 0;
  size_t opponent = 0;
  int64_t game = 0;
};

// Decides who plays whom next: the two whose games would narrow the intervals most. Two players
// stop at `games_a_pair`, and do not meet while one would take over 90% of the points, unless no
// other lies between them. Not thread-safe.
class Schedule {
 public:
  // `anchors` is as for rating::Fit.
  Schedule(std::vector<std::optional<double>> anchors, int64_t games_a_pair)
      : anchors_(std::move(anchors)), games_a_pair_(games_a_pair) {}

  // Never the same one twice, nor one that has been recorded. Empty if none is worth playing, which
  // a further result may change.
  std::optional<Fixture> Next();
  // Says whether this is the fixture's first result. A later one is ignored.
  bool Record(const Fixture& fixture, uint64_t identity, int half_points);
  void Withdraw(size_t player) { withdrawn_.insert(player); }

  rating::Fit Fit() const;
  std::vector<rating::Encounter> Encounters() const;

 private:
  using Pair = std::pair<size_t, size_t>;
  struct Pairing {
    rating::Scoreboard scoreboard;
    std::set<int64_t> recorded;
    int64_t next = 0;  // The first game that is neither recorded nor handed out.
  };

  bool IsOpen(Pair pair) const;
  std::optional<Pair> MostTelling() const;

  std::vector<std::optional<double>> anchors_;
  int64_t games_a_pair_;
  std::map<Pair, Pairing> pairings_;
  std::set<size_t> withdrawn_;
  std::optional<Pair> half_begun_;
};

}  // namespace kifumill::arena
