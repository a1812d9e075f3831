#include <csignal>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "store/history.h"
#include "tests/support/status_client.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

class RunCommandTest : public testing::Test {
 protected:
  std::vector<std::string> TinyRun(std::vector<std::string> flags) const {
    flags.insert(flags.begin(),
                 {"run", "--base_dir", dir_.path(), "--board_size=5", "--trunk_layers=1",
                  "--conv_width=8", "--fc_width=8", "--num_readouts=2", "--parallel_games=2",
                  "--batch_size=8", "--train_ratio=0.25", "--steps_per_model=3", "--threads=2",
                  "--holdout_pct=0.5", "--precision=fp32", "--cache_size_mb=1", "--seed=1"});
    return test::KifumillCommand(flags);
  }

  test::TempDir dir_;
};

TEST_F(RunCommandTest, PrintsALineAGenerationServesItsStatusAndResumesAfterASignal) {
  test::Process loop(TinyRun({"--listen=0"}));
  ASSERT_TRUE(test::Eventually([&] { return loop.out().find("top-1") != std::string::npos; }));
  EXPECT_THAT(loop.out(),
              testing::ContainsRegex("^000001-kifumill: [0-9]+ games, step [0-9]+, policy"));
  EXPECT_THAT(test::FetchFrom(loop, "/healthz"), HasSubstr(" 200 "));
  EXPECT_THAT(test::FetchFrom(loop, "/metrics"), HasSubstr("\nkifumill_run_selfplay_games_total "));
  EXPECT_THAT(test::FetchFrom(loop, "/status.json"), HasSubstr("\"role\":\"run\""));

  const test::Outcome rival = test::Process(TinyRun({})).Wait();
  EXPECT_EQ(rival.status, 1);
  EXPECT_THAT(rival.err, HasSubstr("another trainer"));
  loop.Signal(SIGINT);
  EXPECT_EQ(loop.Wait().status, 0);

  // These games pay for a step, however short they are.
  const test::Outcome resumed =
      test::Process(TinyRun({"--num_games=20", "--holdout_pct=0", "--train_ratio=1", "--json"}))
          .Wait();
  EXPECT_THAT(resumed.err, HasSubstr("Resuming from"));
  EXPECT_GT(resumed.json()["generations"], 0);
  EXPECT_NEAR(resumed.json()["games"], 22, 2);
}

TEST_F(RunCommandTest, StopsAfterItsDurationAndKeepsToItsNetwork) {
  const test::Outcome run = test::Process(TinyRun({"--duration=200ms", "--json"})).Wait();
  EXPECT_EQ(run.status, 0);
  EXPECT_GE(run.json()["seconds"], 0.2);
  EXPECT_TRUE(exists(Path(run.json()["model"].get<std::string>())));

  const test::Outcome changed = test::Process(TinyRun({"--duration=1s", "--use_swish"})).Wait();
  EXPECT_EQ(changed.status, 2);
  EXPECT_THAT(changed.err, HasSubstr("--use_swish does not fit"));
}

TEST_F(RunCommandTest, KeepsToABudgetOfStepsOrEvaluations) {
  const auto last_model = [&] {
    return store::PastModels(ReadHistory(store::RunDirectory(dir_.path()))).back();
  };
  int64_t steps = 0;
  for (const char* threads : {"--threads=1", "--threads=2"}) {
    EXPECT_EQ(test::Process(TinyRun({"--steps=7", threads, "--json"})).Wait().json()["steps"], 7);
    EXPECT_EQ(last_model().step, steps + 7);
    const test::Outcome run =
        test::Process(TinyRun({"--evaluations=3000", threads, "--json"})).Wait();
    // Each thread may have a round of two games under way.
    EXPECT_THAT(run.json()["evaluations"].get<int>(),
                testing::AllOf(testing::Ge(3000), testing::Le(3004)));
    EXPECT_GT(run.json()["generations"], 0);
    steps = last_model().step;
  }
}

TEST(RunLog, ShowsTheHoldoutsValueLossAgainstTheOutcome) {
  const store::HistoryEntry entry = {.holdout = {{.value_loss = 1.42, .target_value_loss = 0.92}}};
  EXPECT_THAT(Describe(entry), HasSubstr("outcome 1.420"));
}

TEST_F(RunCommandTest, GrowsOnlyIfAskedToOnceItsBlocksAreNamed) {
  const auto log_of = [&](std::vector<std::string> flags) {
    flags.insert(flags.end(), {"--steps=3", "--grow_steps=1"});
    const test::Outcome run = test::Process(TinyRun(flags)).Wait();
    EXPECT_EQ(run.status, 0) << run.err;
    return run.err;
  };
  EXPECT_THAT(log_of({}), testing::Not(HasSubstr("grows")));
  EXPECT_THAT(log_of({"--grow_to=2"}), HasSubstr("grows to 2 blocks"));
  EXPECT_THAT(log_of({"--grow_to=2"}), HasSubstr("2 blocks of 8, pooling, no batch norm from"));
}

TEST_F(RunCommandTest, ResumesARunWhoseNetworkAndRecordsAreNotItsDefaults) {
  const test::Outcome first =
      test::Process(TinyRun({"--steps=3", "--recipe=fast", "--network=minigo",
                             "--input_features=mlperf07", "--record_ownership=false",
                             "--td_lambda=1", "--optimizer=adam", "--average_steps=0"}))
          .Wait();
  ASSERT_EQ(first.status, 0) << first.err;

  const test::Outcome resumed = test::Process(TinyRun({"--steps=3", "--json"})).Wait();
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_THAT(resumed.err, HasSubstr("Resuming from"));
  EXPECT_THAT(resumed.err, HasSubstr("5x5, mlperf07, 1 block of 8 from step"));
  EXPECT_GT(resumed.json()["generations"], 0);
}

TEST_F(RunCommandTest, ItsDefaultsAreThoseOfTheStrongRecipe) {
  const auto settings = [&](const std::string& name, const std::string& flag) {
    const Path run = dir_ / name;
    test::Process(
        test::KifumillCommand({"run", "--base_dir", run, "--duration=1ms", "--seed=1", flag}))
        .Wait();
    std::set<std::string> lines;
    const std::string text = test::Read(test::FilesUnder(run / "settings").at(0));
    for (const std::string_view line : Split(text, "\n")) {
      if (line.find("--base_dir") == std::string_view::npos)
        lines.emplace(line.substr(line.starts_with("# ") ? 2 : 0));
    }
    return lines;
  };
  EXPECT_EQ(settings("plain", "--json=false"), settings("named", "--recipe=strong"));
}

TEST_F(RunCommandTest, TakesOptimizersThatHaveNoWeightDecay) {
  EXPECT_EQ(test::Process(TinyRun({"--duration=1ms", "--optimizer=adam"})).Wait().status, 0);
}

}  // namespace
}  // namespace kifumill::cli
