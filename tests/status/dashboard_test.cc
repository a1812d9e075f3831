#include "status/dashboard.h"

#include <nlohmann/json.hpp>

#include "base/compression.h"
#include "tests/support/games.h"

namespace kifumill::status {
namespace {

using namespace gather;

// The framed examples of a 5x5 game that Black wins by resignation.
std::string PlayedGame(const std::vector<go::Move>& moves) {
  go::Position position(5);
  std::string framed;
  for (const go::Move move : moves) {
    preprocessing::Example example = NumberedExample(0);
    example.x = go::FeatureBytes(position, go::FeatureSet::kAgz, go::Layout::kNhwc);
    example.c = move;
    example.provenance = {7, "w\xff", position.move_number(), std::ssize(moves), "resignation"};
    framed += Framed(example);
    position.Play(move);
  }
  return framed;
}

TEST(Dashboard, ShowsGamesAndHistoryFromTheRecordsAlone) {
  TestRun run;
  // White's stone in the corner is captured by the last move.
  test::Write(run.GamePath("m/a"),
              ZlibCompress(PlayedGame({1, 0, 25, 24, 5}) + PlayedGame({12}), 1));
  test::Write(run.directory().history(), "{\"elo\":5}\r\n\n[1]\n{\"elo\":7}\n{\"elo\":");
  Gatherer(run.options(4)).Poll();
  Gatherer restarted(run.options(4));
  restarted.Poll();

  using nlohmann::json;
  const json details = json::parse(Dashboard(restarted).details());
  const json& model = details["models"].at(0);
  EXPECT_EQ(model["games"], 2);
  EXPECT_EQ(model["moves"], 6);
  EXPECT_EQ(model["black_wins"], 2);
  EXPECT_EQ(model["resignations"], 2);
  EXPECT_EQ(details["history"], json::parse(R"([{"elo": 5}, {"elo": 7}])"));
  EXPECT_EQ(details["latest_games"].at(0)["result"], "B+R");
  EXPECT_EQ(details["latest_games"].at(0)["steps"], json::parse(R"([
      {}, {"move": 1, "black": [1]}, {"move": 0, "white": [0]}, {"move": 25},
      {"move": 24, "white": [24]}, {"move": 5, "black": [5], "empty": [0]}])"));
}

TEST(Dashboard, ThinningKeepsEveryRating) {
  TestRun run;
  std::string history;
  for (int i = 1; i <= 1101; ++i) {
    history += fmt::format(R"({{"model": "{}", "seconds": 2{}}})"
                           "\n",
                           i, i % 66 == 0 ? R"(, "elo": 5)" : "");
  }
  test::Write(run.directory().history(), history);
  const Gatherer gatherer(run.options(4));
  const auto details = nlohmann::json::parse(Dashboard(gatherer).details());
  EXPECT_EQ(details["history"].size(), 1000);
  EXPECT_EQ(details["history"].back()["model"], "1101");
  EXPECT_EQ(std::ranges::count_if(details["history"],
                                  [](const auto& line) { return line.contains("elo"); }),
            16);
  EXPECT_EQ(details["ratings"].size(), 17);
  EXPECT_EQ(details["ratings"][1]["training_seconds"], 132);
}

TEST(Activity, OutlivesARestartWithoutCountingTwice) {
  TestRun run;
  test::Write(run.GamePath("m/a"), ZlibCompress(PlayedGame({1, 0, 25, 24, 5}), 1));
  Options options = run.options(4);
  options.recalls_activity = true;
  Gatherer(options).Poll();
  Gatherer restarted(options);
  restarted.Flush();
  const Status status = restarted.status();
  ASSERT_GT(status.rate.games, 0);
  EXPECT_DOUBLE_EQ(status.rate.examples / status.rate.games, 5);
  EXPECT_LE(status.rate.games, 0.1);  // One game in ten seconds or more.
}

TEST(Activity, MeasuresRatesOverTheLastFiveMinutes) {
  constexpr int64_t kSecond = 1'000'000;
  constexpr int64_t kNow = 1'000'000 * kSecond;
  const std::vector<Arrival> arrivals = {{"old", "a", kNow - 1000 * kSecond, {900, 9000}},
                                         {"new", "a", kNow - 200 * kSecond, {30, 600}},
                                         {"new", "b", kNow - 5 * kSecond, {60, 900}}};
  Activity activity;
  activity.RecordFailure("full");
  EXPECT_EQ(activity.status().error, "full");
  activity.RecordPass({}, arrivals, {}, kNow);

  Status status = activity.status();
  EXPECT_EQ(status.error, "");
  EXPECT_DOUBLE_EQ(status.rate.examples, 5);
  EXPECT_DOUBLE_EQ(status.worker_rates["a"].games, 0.1);
  EXPECT_DOUBLE_EQ(status.worker_rates["b"].games, 0.2);
  EXPECT_EQ(status.model_rates.size(), 1);
  EXPECT_EQ(status.timeline.size(), 100);
}

}  // namespace
}  // namespace kifumill::status
