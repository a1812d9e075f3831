#include "go/pass_alive.h"

#include "tests/support/boards.h"
#include "tests/support/property.h"

namespace kifumill::go {
namespace {

int PassAlivePoints(std::string_view diagram, Color color) {
  return static_cast<int>(std::ranges::count(PassAliveOwnership(test::BoardOf(diagram)), color));
}

TEST(PassAlive, NeedsTwoRealEyes) {
  EXPECT_EQ(PassAlivePoints(R"(
      . X . X .
      X X X X .
      . . . . .
      . . . . .
      . . . . .)",
                            Color::kBlack),
            8);
  EXPECT_EQ(PassAlivePoints(R"(
      . X . X .
      X X X O .
      . . . . .
      . . . . .
      . . . . .)",
                            Color::kBlack),
            0);
}

TEST(PassAlive, SettlesAGameWithDeadStonesOnTheBoard) {
  const Board board = test::BoardOf(R"(
      O . X . .
      X X X . .
      . O X . O
      X X X . .
      . . X . .)");
  EXPECT_EQ(AreaScore(board, 0.5F), 7.5F);
  // Black keeps 15 points for certain, and White may have the other 10.
  EXPECT_EQ(SettledScore({board, Color::kBlack, 4.5F}), 9.5F);
  EXPECT_FALSE(SettledScore({board, Color::kBlack, 5.5F}));
  EXPECT_FALSE(SettledScore(Position(5)));
}

RC_GTEST_PROP(PassAlive, StonesSurviveAnyNumberOfEnemyMoves, (uint64_t seed)) {
  Random random(seed);
  Position position(5);
  for (uint64_t moves = 20 + random.Below(25); moves > 0; --moves)
    position.Play(test::RandomMove(position, random));
  const Board before = position.board();
  const Ownership owners = PassAliveOwnership(before);
  for (int i = 0; i < 40; ++i) {
    position.set_to_play(Color::kWhite);
    position.Play(test::RandomMove(position, random));
  }
  for (Point point = 0; point < before.points(); ++point) {
    if (owners[point] == Color::kBlack && before.at(point) == Color::kBlack)
      RC_ASSERT(position.board().at(point) == Color::kBlack);
  }
}

}  // namespace
}  // namespace kifumill::go
