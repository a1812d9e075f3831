#pragma once

#include "arena/contestant.h"
#include "arena/elo.h"

namespace kifumill::arena {

struct MatchOptions {
  Entrant player;
  Entrant opponent;
  BotOptions bot = {};  // For both, where they are models.
  int board_size = 9;
  float komi = go::kDefaultKomi;
  int64_t games = 100;
  // Each random opening is played twice, the player taking Black first and then White.
  int opening_moves = 4;
  int threads = 1;
  uint64_t seed = 0;
  Path sgf_dir = {};  // Empty saves no games.
};

// From the player's side.
struct MatchResult {
  int64_t wins = 0;
  int64_t losses = 0;
  int64_t draws = 0;
  // Of those games, how many differ in colours or moves, even when turned and mirrored.
  int64_t distinct = 0;
  // A line for each void game: who died, hung, or played an illegal move. These count for nobody.
  std::vector<std::string> failures = {};

  int64_t games() const { return wins + losses + draws; }
  EloEstimate elo() const { return EstimateElo(wins, losses, draws); }
};

// Throws if a model is for another board.
void CheckEntrants(const MatchOptions& options);

// Plays the games in parallel. An engine that fails is started again for the next game; three
// failures in a row, or `stop`, end the match early.
MatchResult PlayMatch(const MatchOptions& options, const std::stop_token& stop = {});

}  // namespace kifumill::arena
