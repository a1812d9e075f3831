#include "selfplay/start.h"

#include <cmath>

#include "selfplay/game.h"
#include "tests/support/testing.h"

namespace kifumill::selfplay {
namespace {

TEST(BoardSchedule, EntriesShareTheTimeOnceTheyHaveJoined) {
  const BoardSchedule schedule("5, 6-7@100");
  EXPECT_EQ(schedule.largest(), 7);
  Random random(1);
  std::map<int, double> time;
  for (int game = 0; game < 20'000; ++game) {
    ASSERT_EQ(schedule.Draw(99, random), 5);
    const int size = schedule.Draw(100, random);
    time[size] += std::pow(size, 4);
  }
  EXPECT_NEAR(time[6] / time[5], 0.5, 0.03);
  EXPECT_NEAR(time[7] / time[5], 0.5, 0.03);
}

TEST(BoardSchedule, NamesWhatIsWrong) {
  for (const char* text : {"9x9", "13-9", "9,13@", "9,13@-1", "9,@5", "-9"}) {
    EXPECT_ERROR(BoardSchedule{text}, "is not like");
  }
  EXPECT_ERROR(BoardSchedule{"9-21"}, "not from 5 to 19");
  EXPECT_ERROR(BoardSchedule{"9@10"}, "from the start");
}

TEST(DrawKomi, IsInHalfPointsAroundTheFairOneAndWiderOnLargeBoards) {
  Random random(1);
  std::map<int, double> distance;
  double sum = 0;
  constexpr int kDraws = 5000;
  for (int draw = 0; draw < kDraws; ++draw) {
    for (const int size : {9, 18}) {
      const float komi = DrawKomi(20.2F, 2, size, random);
      ASSERT_EQ(2 * komi, std::round(2 * komi));
      sum += komi;
      distance[size] += std::abs(komi - 20.2);
    }
    ASSERT_LE(DrawKomi(30, 2, 5, random), 25);
  }
  EXPECT_NEAR(sum / (2 * kDraws), 20.2, 0.2);
  EXPECT_NEAR(distance[18] / distance[9], 2, 0.15);
}

TEST(DrawFork, GoesBackToJustBeforeTheValueTurned) {
  GameLog game = {.input = {5}, .opening = {.moves = {24}}, .outcome = -1};
  for (int turn = 0; turn < 20; ++turn) {
    game.turns.push_back({.search = {.move = turn, .value = turn < 10 ? 0.5F : -1.0F}});
  }
  Random random(1);
  std::set<size_t> lengths;
  for (int draw = 0; draw < 100; ++draw) {
    const std::vector<go::Move> moves = DrawFork(game, random).opening.moves;
    ASSERT_EQ(moves.back(), moves.size() - 2);
    lengths.insert(moves.size() - 1);
  }
  EXPECT_THAT(lengths, testing::ElementsAre(6, 7, 8, 9));
}

}  // namespace
}  // namespace kifumill::selfplay
