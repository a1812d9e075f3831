#include <csignal>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "store/history.h"
#include "tests/support/process.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

class ExperimentTest : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  // The portable kernels play the same games on every CPU.
  Words Experiment(Words words) const {
    words.insert(
        words.begin(),
        {"experiment", "--json", "--output_dir", folder_, "--board_size=5", "--conv_width=8",
         "--fc_width=8", "--num_readouts=2", "--parallel_games=2", "--batch_size=8",
         "--steps_per_model=4", "--precision=fp32", "--cache_size_mb=1", "--threads=2",
         "--kernel=portable",
         "--tournament=--num_games=2 --num_readouts=2 --models_per_run=2 --precision=fp32"});
    return test::KifumillCommand(words);
  }
  test::Outcome Finished(const Words& words) const {
    return test::Process(Experiment(words)).Wait();
  }
  std::vector<store::PastModel> ModelsOf(const std::string& run) const {
    return store::PastModels(ReadHistory(store::RunDirectory(folder_ / "runs" / run)));
  }

  test::TempDir dir_;
  Path folder_ = dir_ / "it's an experiment";
};

TEST_F(ExperimentTest, TwoSettingsByThreeSeedsResumeAfterAKill) {
  const Words words = {"--steps=24", "defaults", "name=slow learning_rate=0.001 momentum=0.5"};
  test::Process killed(Experiment(words));
  ASSERT_TRUE(test::Eventually([&] { return !ModelsOf("defaults/seed-2").empty(); }));
  killed.Signal(SIGKILL);
  killed.Wait();

  const test::Outcome resumed = Finished(words);
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const nlohmann::json curves = resumed.json()["curves"];
  ASSERT_EQ(curves.size(), 2);
  EXPECT_EQ(curves[1]["name"], "slow");
  EXPECT_EQ(curves[1]["runs"].size(), 3);
  EXPECT_LT(curves[1]["lead_low"], curves[1]["lead_high"]);
  for (const nlohmann::json& curve : curves) {
    for (const std::string& run : curve["runs"].get<Words>()) {
      // A kill between a checkpoint and its line of history hides that model's steps.
      EXPECT_THAT(ModelsOf(run).back().step, testing::AllOf(testing::Ge(24), testing::Le(32)))
          << run;
    }
  }
  EXPECT_THAT(test::Read(folder_ / "runs/slow/seed-3/manifest.json"),
              HasSubstr("\"momentum\": 0.5"));
  EXPECT_THAT(test::Read(folder_ / "strength.svg"),
              testing::AllOf(HasSubstr("slow (3 runs)"), HasSubstr("of steps")));

  const test::Outcome again = Finished(words);
  EXPECT_THAT(again.err, testing::Not(HasSubstr("Running")));
  EXPECT_EQ(again.json()["played"], 0);
  EXPECT_EQ(again.json()["curves"], curves);
}

TEST_F(ExperimentTest, ProcessesShareTheRunsAndALargerBudgetCarriesThemOn) {
  const Words words = {"--evaluations=1000", "--seeds=2", "--threads=1", "defaults",
                       "name=same defaults"};
  test::Process first(Experiment(words));
  const test::Outcome second = Finished(words);
  const test::Outcome other = first.Wait();
  ASSERT_EQ(second.status + other.status, 0) << second.err << other.err;
  const std::string log = second.err + other.err;
  EXPECT_EQ(std::ranges::count_if(Split(log, "\n"),
                                  [](std::string_view line) {
                                    return line.find("] Running ") != std::string_view::npos;
                                  }),
            4);
  // A seed fixes a run on one thread, whichever process has it.
  EXPECT_EQ((second.json().contains("curves") ? second : other).json()["curves"].at(1)["lead"], 0);

  EXPECT_EQ(Finished({"--evaluations=2000", "--seeds=2", "defaults"}).status, 0);
  EXPECT_NEAR(ModelsOf("defaults/seed-1").back().work.evaluations.value(), 1950, 55);
  EXPECT_THAT(Finished(words).err, HasSubstr("seed-1: this run has had --evaluations="));
  EXPECT_THAT(Finished({"--evaluations=2000", "--momentum=0.5", "defaults"}).err,
              HasSubstr("variant.flags: these runs were begun"));
}

TEST_F(ExperimentTest, TheStepsOfTheModelThatARunBeginsWithDoNotCount) {
  const Path first = folder_ / "runs/defaults/seed-1";
  ASSERT_EQ(Finished({"--steps=8", "--seeds=1", "defaults"}).status, 0);
  for (const int steps : {4, 8}) {
    const test::Outcome outcome = Finished(
        {"--steps", std::to_string(steps), "--seeds=1", "--from_model", first, "name=tuned"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.json()["curves"][0]["points"].back()["steps"], steps);
    EXPECT_EQ(ModelsOf("tuned/seed-1").back().step, 8 + steps);
  }
}

TEST_F(ExperimentTest, AScreenRatesEachChange) {
  const test::Outcome outcome =
      Finished({"--screen", "--seeds=1", "--steps=4", "momentum=0.5", "td_lambda=1 fork_pct=0",
                "--tournament=--num_games=2 --num_readouts=1 --precision=fp32"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json summary = outcome.json();
  // The first change is worth the mean of the runs that had it, less that of the others.
  double worth = 0;
  for (const nlohmann::json& player : summary["players"]) {
    const std::string manifest =
        test::Read(Path(player["run"].get<std::string>()) / "manifest.json");
    worth += player["elo"].get<double>() /
             (manifest.find("\"momentum\": 0.5") == std::string::npos ? -6 : 6);
  }
  EXPECT_EQ(summary["players"].size(), 12);
  EXPECT_NEAR(summary["changes"].at(0)["elo"], worth, 1e-6);
  EXPECT_EQ(summary["changes"].at(1)["name"], "td_lambda=1 fork_pct=0");
}

TEST_F(ExperimentTest, RefusesWithoutWriting) {
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"--steps=4"}, "needs the settings to compare"},
           {{"defaults"}, "needs one budget"},
           {{"--steps=4", "--duration=1s", "defaults"}, "needs one budget"},
           {{"--steps=4", "defaults", "defaults"}, "two sets of settings are called defaults"},
           {{"--steps=4", "learning_rat=1"}, "did you mean --learning_rate?"},
           {{"--steps=4", "seed=7"}, "--seed is no setting that an experiment can vary"},
           {{"--steps=4", "defaults", "holdout_pct=1"},
            "holdout_pct=1: --holdout_pct leaves too little"},
           {{"--steps=4", "--screen", "momentum=0.1", "momentum=0.2"},
            "only one may set --momentum"},
           {{"--steps=4", "defaults", "komi=0.5"}, "defaults and komi=0.5 differ in --komi"},
           {{"--steps=4", "--tournament=--komi=0.5", "komi=0.5", "rules=aga"}, "differ in --rules"},
           {{"--steps=4", "--seeds=51", "defaults"}, "that makes 102 players"},
           {{"--steps=4", "--tournament=missing.minigo", "defaults"}, "missing.minigo"}}) {
    const test::Outcome outcome = Finished(words);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists(folder_));
  }
}

TEST_F(ExperimentTest, ARunThatLearnsNothingFailsIt) {
  const test::Outcome outcome = Finished({"--evaluations=1", "--seeds=1", "name=../a defaults"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("runs/_._a/seed-1: the budget is too small"));
}

}  // namespace
}  // namespace kifumill::cli
