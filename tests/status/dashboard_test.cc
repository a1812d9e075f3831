#include "status/dashboard.h"

#include <nlohmann/json.hpp>

#include "base/compression.h"
#include "go/features.h"
#include "status/findings.h"
#include "store/owner.h"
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
    example.x = go::FeatureBytes(position, game::FeatureSet::kAgz, game::Layout::kNhwc);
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

TEST(Dashboard, MarksWhatRollbacksHaveAbandoned) {
  TestRun run;
  test::Write(run.directory().history(), R"({"model": "1"}
      {"model": "2"}
      {"model": "3"}
      {"model": "4", "copy_of": "1", "policy_loss": 0}
      {"model": "5"}
      {"model": "6", "copy_of": "2", "policy_loss": 0}
      {"model": "7"})");
  const Gatherer gatherer(run.options(4));
  const auto details = nlohmann::json::parse(Dashboard(gatherer).details());
  std::string kept;
  for (const auto& line : details["history"]) {
    if (!line.contains("abandoned")) kept += line.value("model", "");
    EXPECT_FALSE(line.contains("policy_loss"));
  }
  EXPECT_EQ(kept, "1267");
}

TEST(Dashboard, ARollbackTakesUndoneRatingsFromTheCurveAndTheFindings) {
  TestRun run;
  store::RunOwner owner(run.directory());
  for (int64_t number = 1; number <= 12; ++number) {
    owner.AppendToHistory({.model = std::to_string(number),
                           .step = 100 * number,
                           .elo = number <= 6 ? 200.0 * number : 0});
  }
  const auto has_stalled = [&] {
    return std::ranges::count(Diagnose(ReadSymptoms(run.directory())), "rating_stalled",
                              &Finding::kind) > 0;
  };
  EXPECT_TRUE(has_stalled());
  owner.AppendToHistory({.model = "13", .step = 600, .copy_of = "6"});
  EXPECT_FALSE(has_stalled());
  const Gatherer gatherer(run.options(4));
  EXPECT_EQ(nlohmann::json::parse(Dashboard(gatherer).details())["ratings"].back()["model"], "6");
}

TEST(Dashboard, ForksCountInNoMeanAndOldModelsAreReadToo) {
  TestRun run;
  preprocessing::Example fork = NumberedExample(0);
  fork.provenance = {.game_length = 1, .parent = 7, .moves_before = 30};
  std::string games = Framed(fork);
  for (int i = 0; i < 250; ++i) games += PlayedGame({12, 25, 25});
  for (const char* file : {"1/a", "2/a", "3/a"}) {
    test::Write(run.GamePath(file), ZlibCompress(games, 1));
  }
  Gatherer gatherer(run.options(10'000));
  gatherer.Flush();
  const auto details = nlohmann::json::parse(Dashboard(gatherer).details());
  // The newest two models give 200 each.
  EXPECT_EQ(details["boards"], nlohmann::json::parse(R"([{"board_size": 5, "forks": 2, "games": 398,
      "moves": 1194, "black_wins": 398, "known_endings": 398, "resignations": 398}])"));
  EXPECT_EQ(details["models"][0]["boards"][0]["games"], 199);
}

TEST(Dashboard, ImportsStayOutOfTheNewestGamesOnceThereAreOthers) {
  TestRun run;
  Gatherer gatherer(run.options(10'000));
  const auto details_with = [&](const char* file, const std::vector<go::Move>& moves) {
    test::Write(run.GamePath(file), ZlibCompress(PlayedGame(moves), 1));
    gatherer.Flush();
    return nlohmann::json::parse(Dashboard(gatherer).details());
  };
  EXPECT_EQ(details_with("000000-import/a", {1, 2, 3})["boards"][0]["moves"], 3);
  const auto details = details_with("000001-m/a", {1, 2});
  EXPECT_EQ(details["boards"][0]["moves"], 2);
  EXPECT_EQ(details["models"][0]["boards"][0]["moves"], 3);
}

TEST(Dashboard, AfterARestartTheWorkersRatesAddUpToTheRuns) {
  TestRun run;
  Options options = run.options(4);
  options.recalls_activity = true;
  for (const char* file : {"m/a", "m/b", "m/c"}) {
    test::Write(run.GamePath(file), ZlibCompress(PlayedGame({1, 0, 25, 24, 5}), 1));
  }
  Gatherer(options).Flush();
  test::Write(run.GamePath("m/d"), ZlibCompress(PlayedGame({12}), 1));
  Gatherer restarted(options);
  restarted.Flush();
  const auto details = nlohmann::json::parse(Dashboard(restarted).details());
  EXPECT_DOUBLE_EQ(details["workers"].at(0)["examples_per_second"].get<double>(),
                   restarted.status().rate.examples);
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

TEST(Activity, RecoversWhenMostBadFilesAreRemoved) {
  gather::Summary pass;
  pass.skipped.assign(12, Error("a.tfrecord.zz", "it is damaged"));
  pass.newly_skipped = 12;
  Activity activity;
  activity.RecordPass(pass, {}, {}, 1);
  EXPECT_THAT(activity.status().error, testing::HasSubstr("no new game is usable"));

  pass.skipped.erase(pass.skipped.begin() + 1, pass.skipped.end());
  pass.newly_skipped = 0;
  activity.RecordPass(pass, {}, {}, 2);
  EXPECT_EQ(activity.status().error, "");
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
