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

mcts::SearchOptions SearchOptionsOf(const BotOptions& options) {
  return {.algorithm = options.algorithm,
          .readouts = options.readouts,
          .parallel_leaves = ParallelLeaves(options),
          .puct = options.puct,
          .score_utility = options.score_utility};
}

}  // namespace

Bot::Bot(const net::CompiledModel& model, const BotOptions& options, uint64_t seed)
    : options_(options),
      evaluator_(model, options.threads),
      cache_(options.cache_bytes, model.input().moves()),
      batch_(evaluator_, &cache_),
      search_(go::Position(model.input().board_size), SearchOptionsOf(options)),
      random_(seed) {}

void Bot::SetPosition(const go::Position& position, int handicap) {
  handicap_ = handicap;
  go::Position start = position;
  start.set_ends_by_agreement(manner_ == Manner::kCourteous);
  search_.Reset(start);
}

void Bot::SetManner(Manner manner) {
  manner_ = manner;
  if (position().ends_by_agreement() != (manner == Manner::kCourteous)) {
    SetPosition(position(), handicap_);
  }
}

void Bot::Think(int readouts, const Interrupt& interrupt) {
  search_.Restart(readouts);
  Run(search_, interrupt);
}

void Bot::Run(mcts::Search& search, const Interrupt& interrupt) {
  do {
    batch_.Collect(search, random_);
    batch_.Evaluate();
    batch_.Deliver();
  } while (!search.done() && search.tree().bytes() < kMaxTreeBytes && !(interrupt && interrupt()));
}

mcts::SearchResult Bot::SearchAfterPass(const Interrupt& interrupt) {
  go::Position after = position();
  after.Play(after.pass());
  mcts::Search search(after, SearchOptionsOf(options_));
  search.Restart(std::max(search_.readouts(), 1));
  Run(search, interrupt);
  return search.Result(random_);
}

std::optional<go::Move> Bot::ChooseMove(const Interrupt& stop_judging,
                                        const Interrupt& stop_searching) {
  const go::Position& now = position();
  const float sign = Sign(now.to_play());
  const mcts::SearchResult result = search_.Result(random_);
  const bool despairs =
      result.value * sign < -options_.resign_threshold && sign * SettledScore(now).value_or(0) <= 0;
  if (manner_ == Manner::kCourteous) {
    const go::Move move = MoveAgainstPeople(
        search_, result, evaluator_, [&] { return SearchAfterPass(stop_searching); }, stop_judging);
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
  return MoveAgainstPrograms(search_, result, manner_ == Manner::kCleanUp);
}

}  // namespace kifumill::arena
