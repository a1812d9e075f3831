#include <cmath>

#include "base/checksum.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"
#include "base/thread_pool.h"
#include "tests/support/testing.h"

namespace kifumill {
namespace {

TEST(Checksum, GivesTheStandardCheckValue) { EXPECT_EQ(Crc32c("123456789"), 0xe3069283); }

TEST(ParseDuration, ReadsUnitsAndRefusesTheRest) {
  EXPECT_EQ(ParseDuration("30"), Seconds(30));
  EXPECT_EQ(ParseDuration("500ms"), Seconds(0.5));
  EXPECT_EQ(ParseDuration("1H30m"), Seconds(5400));
  for (const char* text : {"", "s", "-1s", "3x", "1h30", "nan", "infs", "1e30d"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

TEST(Random, GammaHasItsShapeAsMeanAndVariance) {
  constexpr int kDraws = 100'000;
  Random random(1);
  for (const double shape : {0.13, 2.5}) {
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < kDraws; ++i) {
      const double draw = random.Gamma(shape);
      sum += draw;
      squares += draw * draw;
    }
    EXPECT_NEAR(sum / kDraws, shape, 0.03 * shape);
    EXPECT_NEAR(squares / kDraws - std::pow(sum / kDraws, 2), shape, 0.08 * shape);
  }
}

TEST(Random, StreamsOfOneSeedDiffer) {
  EXPECT_EQ(Random(1, 2).Next(), Random(1, 2).Next());
  EXPECT_NE(Random(1, 2).Next(), Random(1, 3).Next());
  EXPECT_NE(Random(1, 2).Next(), Random(2, 1).Next());
}

TEST(ThreadPool, RunsEachTaskOnceEvenWhenNested) {
  ThreadPool pool(3);
  std::vector<int> runs(400);
  pool.ForEach(20, [&](int64_t i) { pool.ForEach(20, [&](int64_t j) { ++runs[i * 20 + j]; }); });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(ThreadPool, AWorkerThatComesLateNeverRunsAFinishedLoop) {
  for (int pools = 0; pools < 20; ++pools) {
    ThreadPool pool(4);
    for (int loop = 0; loop < 500; ++loop) {
      std::vector<int> runs(2 + loop % 3);
      pool.ForEach(std::ssize(runs), [&](int64_t i) { ++runs[i]; });
      ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    }
  }
}

TEST(ThreadPool, FinishesEveryLoopWhileItsThreadsComeAndGo) {
  ThreadPool pool(4);
  const std::thread::id caller = std::this_thread::get_id();
  for (int loop = 0; loop < 500; ++loop) {
    const int threads = 1 + loop * 7 % 4;
    pool.Use(threads);
    std::vector<std::thread::id> by(9);
    pool.ForEach(9, [&](int64_t i) { by[i] = std::this_thread::get_id(); });
    ASSERT_EQ(std::ranges::count(by, std::thread::id()), 0);
    ASSERT_TRUE(threads > 1 || std::ranges::count(by, caller) == 9);
  }
}

TEST(ThreadPool, RethrowsAndStaysUsable) {
  ThreadPool pool(3);
  EXPECT_ERROR(pool.ForEach(9, [](int64_t) { Fail("broken"); }), "broken");
  std::atomic<int> runs = 0;
  pool.ForEach(9, [&](int64_t) { ++runs; });
  EXPECT_EQ(runs, 9);
}

}  // namespace
}  // namespace kifumill
