#include "arena/bot.h"

#include <algorithm>

#include "go/pass_alive.h"

namespace kifumill::arena {
namespace {

constexpr size_t kMaxTreeBytes = 1 << 30;
constexpr float kClearlyLost = -0.5F;

// Each further leaf in flight costs a small search some strength, so only threads are worth that.
int ParallelLeaves(const BotOptions& options) {
  return options.threads == 1 ? 1 : std::clamp(options.readouts / 32, 1, 4 * options.threads);
}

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

}  // namespace

Bot::Bot(const net::CompiledModel& model, const BotOptions& options, uint64_t seed)
    : options_(options),
      evaluator_(model, options.threads),
      cache_(options.cache_bytes, model.input().moves()),
      batch_(evaluator_, &cache_),
      search_(go::Position(model.input().board_size), {.algorithm = options.algorithm,
                                                       .readouts = options.readouts,
                                                       .parallel_leaves = ParallelLeaves(options),
                                                       .puct = options.puct}),
      random_(seed) {}

void Bot::Think(int readouts, const std::function<bool()>& interrupt) {
  search_.Restart(readouts);
  do {
    batch_.Collect(search_, random_);
    batch_.Evaluate();
    batch_.Deliver();
  } while (!search_.done() && search_.tree().bytes() < kMaxTreeBytes &&
           !(interrupt && interrupt()));
}

std::optional<go::Move> Bot::ChooseMove(bool clean_up) {
  const go::Position& now = position();
  const float sign = Sign(now.to_play());
  const mcts::SearchResult result = search_.Result(random_);
  const float settled_lead = sign * SettledScore(now.board(), now.komi()).value_or(0);
  if (result.value * sign < -options_.resign_threshold && settled_lead <= 0) return std::nullopt;
  if (result.move != now.pass()) return result.move;

  const bool count_wins = sign * AreaScore(now.board(), now.komi()) > 0;
  if (clean_up || (!count_wins && settled_lead >= 0)) {
    const std::vector<go::Point> liberties = LibertiesOfDeadStones(now);
    const auto capture =
        BestMoveWhere(search_, [&](go::Point p) { return std::ranges::count(liberties, p) > 0; });
    if (capture) return capture->move;
  }
  // The opponent could pass back and win, which a short search does not always see.
  const bool lost =
      settled_lead < 0 || (search_.tree().node(0).value < kClearlyLost && result.value * sign <= 0);
  if (count_wins || lost) return result.move;
  const auto other = BestMoveWhere(search_, [&](go::Point p) { return !FillsOwnEye(now, p); });
  return other ? other->move : result.move;
}

}  // namespace kifumill::arena
