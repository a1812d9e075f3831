#include "arena/bot.h"

#include <algorithm>

#include "arena/ending/passing.h"
#include "go/pass_alive.h"

namespace kifumill::arena {
namespace {

constexpr size_t kMaxTreeBytes = 1 << 30;

// Each further leaf in flight costs a small search some strength, so only threads are worth that.
int ParallelLeaves(const BotOptions& options) {
  return options.threads == 1 ? 1 : std::clamp(options.readouts / 32, 1, 4 * options.threads);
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
                                                       .puct = options.puct,
                                                       .score_utility = options.score_utility}),
      random_(seed) {}

void Bot::SetBans(std::vector<mcts::Ban> bans, Manner manner) {
  // The search would take passing back for a count with the dead stones alive, and try little else.
  if (manner == Manner::kCourteous && position().consecutive_passes() > 0) {
    bans.push_back({.color = position().to_play(), .moves = {}, .depth = 1});
    bans.back().moves.set(position().pass());
  }
  search_.SetBans(std::move(bans));
}

void Bot::Think(int readouts, const std::function<bool()>& interrupt) {
  search_.Restart(readouts);
  do {
    batch_.Collect(search_, random_);
    batch_.Evaluate();
    batch_.Deliver();
  } while (!search_.done() && search_.tree().bytes() < kMaxTreeBytes &&
           !(interrupt && interrupt()));
}

std::optional<go::Move> Bot::ChooseMove(Manner manner) {
  const go::Position& now = position();
  const float sign = Sign(now.to_play());
  const mcts::SearchResult result = search_.Result(random_);
  const bool despairs = result.value * sign < -options_.resign_threshold &&
                        sign * SettledScore(now.board(), now.komi()).value_or(0) <= 0;
  if (manner != Manner::kCourteous) {
    if (despairs) return std::nullopt;
    return MoveAgainstPrograms(search_, result, manner == Manner::kCleanUp);
  }
  const go::Move move = MoveAgainstPeople(search_, result, evaluator_);
  if (despairs && move != now.pass() && IsHopelessAgainstPeople(search_, evaluator_)) {
    return std::nullopt;
  }
  return move;
}

}  // namespace kifumill::arena
