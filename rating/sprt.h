#pragma once

#include <string_view>

#include "rating/score.h"

namespace kifumill::rating {

enum class Decision { kUndecided, kAccepted, kRejected };
std::string_view Name(Decision decision);

// Wald's sequential test of whether a player is `elo1` ahead, or only `elo0`. Asked after every
// pair, it accepts 5% of players who are elo0 ahead, and rejects 5% of those who are elo1 ahead.
struct Sprt {
  static constexpr double kBound = 2.944439;  // ln(0.95 / 0.05)

  double elo0 = 0;
  double elo1 = 0;

  // The logarithm of the likelihood ratio. It decides at kBound, on either side.
  double Evidence(const Score& score) const;
  Decision Decide(const Score& score) const;
};

}  // namespace kifumill::rating
