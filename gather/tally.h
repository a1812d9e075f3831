#pragma once

#include <cstdint>

namespace kifumill::gather {

// Statistics of some games.
struct Tally {
  int64_t games = 0;
  int64_t examples = 0;
  int64_t moves = 0;
  int64_t black_wins = 0;
  int64_t white_wins = 0;
  int64_t known_endings = 0;  // Minigo's records do not say how a game ended.
  int64_t resignations = 0;

  Tally& operator+=(const Tally& other) {
    games += other.games;
    examples += other.examples;
    moves += other.moves;
    black_wins += other.black_wins;
    white_wins += other.white_wins;
    known_endings += other.known_endings;
    resignations += other.resignations;
    return *this;
  }
};

}  // namespace kifumill::gather
