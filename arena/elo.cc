#include "arena/elo.h"

#include <algorithm>
#include <cmath>

namespace kifumill::arena {
namespace {

double EloOfScore(double score) {
  constexpr double kLeast = 1e-6;
  score = std::clamp(score, kLeast, 1 - kLeast);
  return 400 * std::log10(score / (1 - score));
}

}  // namespace

EloEstimate EstimateElo(int64_t wins, int64_t losses, int64_t draws) {
  const auto games = static_cast<double>(wins + losses + draws);
  if (games == 0) return {0, EloOfScore(0), EloOfScore(1)};
  constexpr double kZ = 1.959964;
  const double score = (wins + 0.5 * draws) / games;
  const double prior = kZ * kZ / games;
  const double center = (score + prior / 2) / (1 + prior);
  const double spread = kZ * std::sqrt((score * (1 - score) + prior / 4) / games) / (1 + prior);
  return {EloOfScore(std::clamp(score, 0.5 / games, 1 - 0.5 / games)), EloOfScore(center - spread),
          EloOfScore(center + spread)};
}

}  // namespace kifumill::arena
