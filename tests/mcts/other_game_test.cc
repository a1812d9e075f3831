#include "game/checked_position.h"
#include "game/random_move.h"
#include "games/catalog.h"
#include "games/start.h"
#include "mcts/leaf_batch.h"
#include "tests/support/little_games.h"
#include "tests/support/property.h"

namespace kifumill::mcts {
namespace {

class IgnorantEvaluator final : public game::Evaluator {
 public:
  explicit IgnorantEvaluator(const game::Game& game) : input_(game::InputFormat::Of(game, {})) {}

  game::InputFormat input_format() const override { return input_; }
  uint64_t identity() const override { return 1; }
  void Evaluate(std::span<const game::PlaneBits> /*planes*/, std::span<float> logits,
                std::span<float> values) override {
    std::ranges::fill(logits, 0);
    std::ranges::fill(values, 0);
  }

 private:
  game::InputFormat input_;
};

float OutcomeAfter(const game::Position& position, game::Move move) {
  game::AnyPosition next(position);
  next->Play(move);
  if (next->game_over()) return next->result().outcome;
  game::MoveList moves;
  next->ListLegalMoves(moves);
  const float sign = Sign(next->to_play());
  float best = -1;
  for (int i = 0; i < moves.size() && best < 1; ++i)
    best = std::max(best, sign * OutcomeAfter(*next, moves[i]));
  return sign * best;
}

// A search that took turns for granted would count a player's second move for the opponent.
RC_GTEST_PROP(Search, PlaysTheEndOfKalahPerfectly, (uint64_t seed, bool by_gumbel)) {
  static const game::Game kKalah(game::KindOf<test::Kalah>(), 4);
  Random random(seed);
  game::AnyPosition position{game::CheckedPosition(kKalah)};
  PlayAtRandom(position, 6, random);

  IgnorantEvaluator evaluator(kKalah);
  Search search(*position,
                {.algorithm = by_gumbel ? Algorithm::kGumbel : Algorithm::kPuct, .readouts = 2000});
  LeafBatch(evaluator).Finish(search, random);

  const float sign = Sign(position->to_play());
  const float chosen = sign * OutcomeAfter(*position, search.Result(random).move);
  for (const Edge& edge : search.tree().edges(0))
    RC_ASSERT(sign * OutcomeAfter(*position, edge.move) <= chosen);
}

RC_GTEST_PROP(Search, TakesAWinThatItHasNotTried, (uint64_t seed, bool by_gumbel)) {
  const game::Game& game = games::Find("connect_four");
  game::AnyPosition position = games::Setup(game);
  for (const game::Move column : {5, 0, 5, 0, 5, 1}) position->Play(column);

  Random random(seed);
  IgnorantEvaluator evaluator(game);
  Search search(*position, {.algorithm = by_gumbel ? Algorithm::kGumbel : Algorithm::kPuct,
                            .readouts = 1,
                            .explore = true});
  LeafBatch(evaluator).Finish(search, random);

  const SearchResult result = search.Result(random);
  RC_ASSERT(result.move == 5);
  RC_ASSERT(result.value == 1);
  RC_ASSERT(result.policy[5] == 1);
}

}  // namespace
}  // namespace kifumill::mcts
