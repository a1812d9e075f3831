#include "rating/sprt.h"

#include <cmath>

namespace kifumill::rating {

std::string_view Name(Decision decision) {
  constexpr std::array kNames = {"undecided", "accepted", "rejected"};
  return kNames[static_cast<int>(decision)];
}

double Sprt::Evidence(const Score& score) const {
  const double won = score.points();
  const double lost = score.games() - won;
  return (won * std::log(ExpectedScore(elo1) / ExpectedScore(elo0)) +
          lost * std::log(ExpectedScore(-elo1) / ExpectedScore(-elo0))) /
         DispersionOf(score);
}

Decision Sprt::Decide(const Score& score) const {
  const double evidence = Evidence(score);
  if (std::abs(evidence) < kBound) return Decision::kUndecided;
  return evidence > 0 ? Decision::kAccepted : Decision::kRejected;
}

}  // namespace kifumill::rating
