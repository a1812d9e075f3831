#include "go/tactics.h"

#include <fmt/format.h>

#include "go/tactical_planes.h"
#include "tests/support/boards.h"
#include "tests/support/property.h"

namespace kifumill::go {
namespace {

// The points at which `plane` is set, such as "A5 B3".
std::string PointsOf(const Position& position, TacticalPlane plane) {
  std::vector<PlaneBits> planes(position.pass());
  ComputePlanes(position, FeatureSet::kTactics, planes);
  std::string points;
  for (Point point = 0; point < position.pass(); ++point) {
    if ((planes[point] >> plane & 1) == 0) continue;
    points += (points.empty() ? "" : " ") + FormatMove(point, position.size());
  }
  return points;
}

Position AfterRandomMoves(int size, int moves, uint64_t seed) {
  Position position(size);
  Random random(seed);
  while (position.move_number() < moves) position.Play(test::RandomMove(position, random));
  return position;
}

TEST(TacticalPlanes, ShowAKoAndHowItCameAbout) {
  Position position(test::BoardOf(R"(
      . X O . .
      X O . O .
      . X O . .
      . . . . .
      . . . . .)"),
                    Color::kWhite, 0);
  test::PlayAll(position, "E1 C4");
  EXPECT_EQ(PointsOf(position, kMoverStone), "C5 D4 C3 E1");
  EXPECT_EQ(PointsOf(position, kOpponentStone), "B5 A4 C4 B3");
  EXPECT_EQ(PointsOf(position, kLastMove), "C4");
  EXPECT_EQ(PointsOf(position, kMoveBeforeLast), "E1");
  EXPECT_EQ(PointsOf(position, kOneLiberty), "C5 C4");
  EXPECT_EQ(PointsOf(position, kIllegal), "A5 B4");
  EXPECT_EQ(PointsOf(position, kCaptures), "");
  EXPECT_EQ(PointsOf(position, kBlackToMove), "");

  test::PlayAll(position, "pass");
  EXPECT_EQ(PointsOf(position, kLastMove), "");
  EXPECT_EQ(PointsOf(position, kCaptures), "D5");
  EXPECT_EQ(PointsOf(position, kOpponentPassed), PointsOf(position, kOnBoard));
  EXPECT_EQ(PointsOf(position, kBlackToMove), PointsOf(position, kOnBoard));
}

TEST(TacticalPlanes, FollowALadderAcrossTheBoard) {
  const auto position = [](std::string_view far_corner) {
    return Position(test::BoardOf(fmt::format(R"(
        . . . . . . .
        . . X . . . .
        . X O . . . .
        . X . . . . .
        . . . . . . .
        . . . . . {} .
        . . . . . . .)",
                                              far_corner)),
                    Color::kBlack, 0);
  };
  EXPECT_EQ(PointsOf(position("."), kLaddered), "C5");
  EXPECT_EQ(PointsOf(position("."), kStartsLadder), "D5");
  EXPECT_EQ(PointsOf(position("O"), kLaddered), "");

  Position running = position(".");
  test::PlayAll(running, "D5");
  EXPECT_EQ(PointsOf(running, kLaddered), "C5");
  EXPECT_EQ(PointsOf(running, kStartsLadder), "");
}

TEST(Ladders, AreEscapedByCapturingAnAttacker) {
  const auto is_caught = [](std::string_view neighbour) {
    const Board board = test::BoardOf(fmt::format(R"(
        X O . . .
        {} X X . .
        O O . . .
        . . . . .
        . . . . .)",
                                                  neighbour));
    return IsCaughtInLadder(board, ParseMove("B5", 5).value());
  };
  EXPECT_TRUE(is_caught("X"));
  EXPECT_FALSE(is_caught("."));
}

RC_GTEST_PROP(TacticalPlanes, AgreeWithPlayingEachMove, (uint64_t seed)) {
  const int size = *rc::gen::inRange(5, 10);
  const Position position = AfterRandomMoves(size, *rc::gen::inRange(0, 2 * size * size), seed);
  const Board& board = position.board();
  std::vector<PlaneBits> planes(board.points());
  ComputePlanes(position, FeatureSet::kTactics, planes);
  for (Point point = 0; point < board.points(); ++point) {
    if (board.at(point) != Color::kEmpty) continue;
    const auto is_set = [&](TacticalPlane plane) { return (planes[point] >> plane & 1) != 0; };
    const auto ends_in_atari = [&](Color color) {
      if (board.IsSuicide(point, color)) return true;
      Board after = board;
      return after.Place(point, color) == 0 && after.liberties(point) == 1;
    };
    const Color mover = position.to_play();
    const bool legal = position.Check(point) == Legality::kLegal;
    RC_ASSERT(is_set(kIllegal) == !legal);
    RC_ASSERT(is_set(kCaptures) == (legal && board.WouldCapture(point, mover)));
    RC_ASSERT(is_set(kSelfAtari) == (legal && ends_in_atari(mover)));
    RC_ASSERT(is_set(kOpponentSelfAtari) == ends_in_atari(Opponent(mover)));
  }
}

}  // namespace
}  // namespace kifumill::go
