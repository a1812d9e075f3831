#include "arena/ending/passing.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "arena/ending/count.h"
#include "arena/ending/forecast.h"
#include "go/pass_alive.h"
#include "go/tactics.h"

namespace kifumill::arena {
namespace {

constexpr float kClearlyLost = -0.5F;

// The points whose filling brings the capture of a certainly dead stone nearer.
std::vector<go::Point> LibertiesOfDeadStones(const go::Position& position) {
  const go::Board& board = position.board();
  const go::Ownership owners = PassAliveOwnership(board);
  const auto is_dead = [&](go::Point point) {
    return board.at(point) == Opponent(position.to_play()) && owners[point] == position.to_play();
  };
  std::vector<go::Point> liberties;
  for (go::Point point = 0; point < board.points(); ++point) {
    if (board.at(point) == go::Color::kEmpty &&
        std::ranges::any_of(board.geometry().neighbors(point), is_dead)) {
      liberties.push_back(point);
    }
  }
  return liberties;
}

// The search's favourite among the moves on the board that are `wanted`.
std::optional<mcts::Edge> BestMoveWhere(const mcts::Search& search,
                                        const std::function<bool(go::Point)>& wanted) {
  std::optional<mcts::Edge> best;
  for (const mcts::Edge& edge : search.tree().edges(0)) {
    if (edge.move == search.position().pass() || !wanted(edge.move)) continue;
    if (!best || std::pair(edge.visits, edge.prior) > std::pair(best->visits, best->prior))
      best = edge;
  }
  return best;
}

go::Move AnythingButPass(const mcts::Search& search) {
  const go::Position& now = search.position();
  const auto other = BestMoveWhere(search, [&](go::Point p) { return !FillsOwnEye(now, p); });
  return other ? other->move : now.pass();
}

}  // namespace

go::Move MoveAgainstPrograms(const mcts::Search& search, const mcts::SearchResult& result,
                             bool clean_up) {
  const go::Position& now = search.position();
  if (result.move != now.pass()) return result.move;
  const float sign = Sign(now.to_play());
  const float settled_lead = sign * SettledScore(now.board(), now.komi()).value_or(0);
  const bool count_wins = sign * AreaScore(now.board(), now.komi()) > 0;
  if (clean_up || (!count_wins && settled_lead >= 0)) {
    const std::vector<go::Point> liberties = LibertiesOfDeadStones(now);
    const auto capture =
        BestMoveWhere(search, [&](go::Point p) { return std::ranges::count(liberties, p) > 0; });
    if (capture) return capture->move;
  }
  // The opponent could pass back and win, which a short search does not always see.
  const bool lost =
      settled_lead < 0 || (search.tree().node(0).value < kClearlyLost && result.value * sign <= 0);
  return count_wins || lost ? result.move : AnythingButPass(search);
}

go::Move MoveAgainstPeople(const mcts::Search& search, const mcts::SearchResult& result,
                           go::Evaluator& evaluator) {
  const go::Position& now = search.position();
  const std::optional<Count> count = JudgeIfEnding(now, evaluator);
  const bool has_move = result.move != now.pass() && !FillsOwnEye(now, result.move);
  if (!count) return has_move ? result.move : AnythingButPass(search);

  // A point that changes hands moves the score by two.
  const bool is_decided = std::abs(count->score) > 2.0F * static_cast<float>(count->open.size());
  if (count->open.empty() || (is_decided && now.consecutive_passes() > 0)) return now.pass();
  if (!is_decided && has_move) return result.move;
  // Sure of the outcome, the search would as soon fill its own area.
  const auto closing = BestMoveWhere(search, [&](go::Point p) {
    return std::ranges::binary_search(count->open, p) && !FillsOwnEye(now, p) &&
           !IsSelfAtari(now.board(), p, now.to_play());
  });
  constexpr float kTolerance = 0.1F;
  const bool is_safe = closing && (closing->visits == 0 || closing->mean_value() + kTolerance >
                                                               result.value * Sign(now.to_play()));
  return is_safe ? closing->move : has_move ? result.move : now.pass();
}

bool IsHopelessAgainstPeople(const mcts::Search& search, go::Evaluator& evaluator) {
  const go::Position& now = search.position();
  if (now.move_number() < now.pass() / 2) return false;
  constexpr int kRoughPlayouts = 16;
  Forecast forecast(search, evaluator);
  forecast.Complete(kRoughPlayouts);
  const float deficit = -forecast.score() * Sign(now.to_play());
  return deficit > static_cast<float>(2 * now.size()) + forecast.score_deviation();
}

}  // namespace kifumill::arena
