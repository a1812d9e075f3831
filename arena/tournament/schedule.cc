#include "arena/tournament/schedule.h"

#include <algorithm>
#include <tuple>

namespace kifumill::arena {

std::optional<Fixture> Schedule::Next() {
  const std::optional<Pair> pair =
      half_begun_ && IsOpen(*half_begun_) ? half_begun_ : MostTelling();
  if (!pair) return std::nullopt;
  Pairing& pairing = pairings_[*pair];
  const int64_t game = pairing.next++;
  while (pairing.recorded.contains(pairing.next)) ++pairing.next;
  half_begun_ = pairing.next % 2 == 1 ? pair : std::nullopt;
  return Fixture{pair->first, pair->second, game};
}

bool Schedule::Record(const Fixture& fixture, uint64_t identity, int half_points) {
  Pairing& pairing = pairings_[{fixture.player, fixture.opponent}];
  if (!pairing.recorded.insert(fixture.game).second) return false;
  pairing.scoreboard.Add(fixture.game, identity, half_points);
  while (pairing.recorded.contains(pairing.next)) ++pairing.next;
  return true;
}

rating::Fit Schedule::Fit() const { return {anchors_, Encounters()}; }

std::vector<rating::Encounter> Schedule::Encounters() const {
  std::vector<rating::Encounter> encounters;
  encounters.reserve(pairings_.size());
  for (const auto& [pair, pairing] : pairings_) {
    encounters.push_back({pair.first, pair.second, pairing.scoreboard.score()});
  }
  return encounters;
}

bool Schedule::IsOpen(Pair pair) const {
  if (withdrawn_.contains(pair.first) || withdrawn_.contains(pair.second)) return false;
  if (anchors_[pair.first] && anchors_[pair.second]) return false;
  const auto pairing = pairings_.find(pair);
  return pairing == pairings_.end() || pairing->second.next < games_a_pair_;
}

std::optional<Schedule::Pair> Schedule::MostTelling() const {
  constexpr double kLopsided = 0.9;
  const rating::Fit fit = Fit();
  std::vector<size_t> ranking;
  for (size_t player = 0; player < anchors_.size(); ++player) {
    if (!withdrawn_.contains(player)) ranking.push_back(player);
  }
  std::ranges::stable_sort(ranking, {}, [&](size_t player) { return fit.elo(player); });

  std::optional<Pair> best;
  double most = -1;
  for (size_t i = 0; i < ranking.size(); ++i) {
    for (size_t j = i + 1; j < ranking.size(); ++j) {
      const double gap = fit.elo(ranking[j]) - fit.elo(ranking[i]);
      if (j > i + 1 && rating::ExpectedScore(gap) > kLopsided) break;
      const Pair pair = std::minmax(ranking[i], ranking[j]);
      const double information = IsOpen(pair) ? fit.Information(pair.first, pair.second) : -1;
      if (information > most) std::tie(best, most) = std::pair(pair, information);
    }
  }
  return best;
}

}  // namespace kifumill::arena
