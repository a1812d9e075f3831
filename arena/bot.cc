#include "arena/bot.h"

#include <algorithm>

#include "arena/ending/passing.h"
#include "go/pass_alive.h"

namespace kifumill::arena {
namespace {

// In a lopsided game, as with a handicap, nearly all moves have the same value. So the margin
// shrinks there, and the lead counts too.
bool IsAboutAsGood(const mcts::MoveStatistics& move, const mcts::MoveStatistics& best) {
  constexpr float kEvenGameMargin = 0.06F;
  constexpr float kMostPointsLost = 1;
  return best.value - move.value <= kEvenGameMargin * (1 - best.value * best.value) &&
         best.score.value_or(0) - move.score.value_or(0) <= kMostPointsLost;
}

}  // namespace

void Bot::SetPosition(const go::Position& position, int handicap) {
  handicap_ = handicap;
  go::Position start = position;
  start.set_ends_by_agreement(counting_ == Counting::kByAgreement);
  search_.Reset(start);
}

void Bot::SetCounting(Counting counting) {
  counting_ = counting;
  if (position().ends_by_agreement() != (counting == Counting::kByAgreement)) {
    SetPosition(position(), handicap_);
  }
}

mcts::Search Bot::SearchAside(const go::Position& root, const Interrupt& interrupt) {
  mcts::Search search(root, SearchOptionsOf(options_));
  Run(search, std::max(search_.readouts(), 1), interrupt);
  return search;
}

std::optional<go::Move> Bot::ChooseMove(const Interrupt& stop_judging,
                                        const Interrupt& stop_searching) {
  const go::Position& now = position();
  const float sign = Sign(now.to_play());
  const mcts::SearchResult result = search_.Result(random_);
  const bool despairs = Despairs(result) && sign * SettledScore(now).value_or(0) <= 0;
  if (counting_ == Counting::kByAgreement) {
    const auto aside = [&](const go::Position& root) { return SearchAside(root, stop_searching); };
    const go::Move move = MoveAgainstPeople(search_, result, evaluator_, aside, stop_judging);
    const bool resigns =
        despairs && move != now.pass() && IsHopeless(search_, evaluator_, stop_searching);
    return resigns ? std::nullopt : std::optional(move);
  }
  const bool gives_handicap = handicap_ >= 2 && now.to_play() == go::Color::kWhite;
  if (despairs && (!gives_handicap || IsHopeless(search_, evaluator_, stop_searching))) {
    return std::nullopt;
  }
  if (gives_handicap && IsEarly(now) && result.value * sign < 0) {
    return MoveWithoutPassing(search_, result);
  }
  return MoveAgainstPrograms(search_, result, counting_ == Counting::kAfterCleanUp);
}

go::Move Bot::Varied(go::Move best) {
  constexpr size_t kConsidered = 8;
  const go::Position& now = position();
  const int stones = now.board().points() - now.board().CountStones(go::Color::kEmpty);
  if (best == now.pass() || stones > now.size()) return best;
  const std::vector<mcts::MoveStatistics> moves = search_.Statistics(kConsidered);
  double visits = 0;
  for (const mcts::MoveStatistics& move : moves) {
    if (move.move == now.pass() || !IsAboutAsGood(move, moves[0])) continue;
    visits += move.visits;
    if (random_.Chance(move.visits / visits)) best = move.move;
  }
  return best;
}

}  // namespace kifumill::arena
