#include "rating/score.h"

#include <algorithm>
#include <cmath>

namespace kifumill::rating {
namespace {

// The sum of term(games, points) over all pairs and single games.
template <typename Term>
double SumOverTrials(const Score& score, const Term& term) {
  double sum = 0;
  for (size_t i = 0; i < score.pairs.size(); ++i) sum += score.pairs[i] * term(2, 0.5 * i);
  for (size_t i = 0; i < score.singles.size(); ++i) sum += score.singles[i] * term(1, 0.5 * i);
  return sum;
}

double EloOfScore(double score) {
  constexpr double kLeast = 1e-6;
  score = std::clamp(score, kLeast, 1 - kLeast);
  return 400 * std::log10(score / (1 - score));
}

}  // namespace

int64_t Score::trials() const {
  return std::llround(SumOverTrials(*this, [](int, double) { return 1.0; }));
}

int64_t Score::games() const {
  return std::llround(SumOverTrials(*this, [](int games, double) { return 1.0 * games; }));
}

double Score::points() const {
  return SumOverTrials(*this, [](int, double points) { return points; });
}

double ExpectedScore(double elo) { return 1 / (1 + std::pow(10, -elo / 400)); }

void Dispersion::Add(const Score& score, double expected, double leverage) {
  if (score.games() == 0) return;
  observed_ += SumOverTrials(
      score, [&](int games, double points) { return std::pow(points - games * expected, 2); });
  independent_ += (1 - leverage / score.trials()) * score.games() * expected * (1 - expected);
}

double DispersionOf(const Score& score) {
  Dispersion dispersion;
  if (score.games() > 0) dispersion.Add(score, score.points() / score.games(), /*leverage=*/1);
  return dispersion.ratio();
}

Estimate EstimateElo(const Score& score) {
  const auto games = static_cast<double>(score.games());
  if (games == 0) return {0, EloOfScore(0), EloOfScore(1)};
  const double mean = score.points() / games;
  const double worth = games / DispersionOf(score);  // In independent games.
  const double prior = kZ * kZ / worth;
  const double center = (mean + prior / 2) / (1 + prior);
  const double spread = kZ * std::sqrt((mean * (1 - mean) + prior / 4) / worth) / (1 + prior);
  return {EloOfScore(std::clamp(mean, 0.5 / games, 1 - 0.5 / games)), EloOfScore(center - spread),
          EloOfScore(center + spread)};
}

}  // namespace kifumill::rating
