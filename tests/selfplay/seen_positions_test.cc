#include "selfplay/seen_positions.h"

#include <set>

#include "game/random_move.h"
#include "games/start.h"
#include "mcts/leaf_batch.h"
#include "selfplay/game.h"
#include "tests/support/tiny_network.h"

namespace kifumill::selfplay {
namespace {

TEST(SeenPositions, KnowsEveryImageOfAPositionButOnlyInItsContext) {
  const game::Game& game = game::GoOn(7);
  Random random(1);
  SeenPositions seen;
  for (int round = 0; round < 100; ++round) {
    game::AnyPosition position = games::Setup(game);
    game::AnyPosition image = position;
    const std::span images = game.symmetries().images(game.symmetries().Draw(random));
    for (const game::Move move : PlayAtRandom(position, 12, random)) image->Play(images[move]);
    EXPECT_FALSE(seen.Visit(*position, 1));
    EXPECT_TRUE(seen.Visit(*image, 1));
    EXPECT_FALSE(seen.Visit(*image, 2));
  }
}

TEST(SeenPositions, KeepAMatureModelFromRepeatingItsGames) {
  const GameOptions options = {
      .search = {.algorithm = mcts::Algorithm::kGumbel, .readouts = 1, .explore = true},
      .mature_step = 1,
      .komi = 9};
  const auto model = test::BuiltInModel()->OnBoard(7);
  Random random(1);
  game::AnyPosition position = games::Setup(game::GoOn(7));
  const Start start = {.board_size = 7, .opening = {.moves = PlayAtRandom(position, 24, random)}};
  const auto evaluator = model->NewEvaluator();
  mcts::LeafBatch batch(*evaluator);
  const auto play = [&](SeenPositions& seen) {
    Game game(options, *model, start, /*resign_threshold=*/1, seen, random.Next());
    for (int turn = 0; turn < 10 && !game.over(); ++turn) {
      while (!game.search().done()) {
        batch.Collect(game.search(), game.random());
        batch.Evaluate();
        batch.Deliver();
      }
      game.PlayMove();
    }
    return FormatCells(game.search().position());
  };

  std::set<std::string> unaware;
  std::set<std::string> aware;
  SeenPositions shared;
  for (int round = 0; round < 10; ++round) {
    SeenPositions own;
    unaware.insert(play(own));
    aware.insert(play(shared));
  }
  EXPECT_LE(unaware.size(), 3);
  EXPECT_GE(aware.size(), 8);
}

}  // namespace
}  // namespace kifumill::selfplay
