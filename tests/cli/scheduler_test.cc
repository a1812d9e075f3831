#include <sched.h>

#include <csignal>
#include <set>

#include <nlohmann/json.hpp>

#include "preprocessing/record_reader.h"
#include "tests/support/process.h"
#include "tests/support/tiny_network.h"

namespace kifumill::cli {
namespace {

// A worker as a scheduler starts it: under a launcher such as env, and perhaps before any model.
class ScheduledWorkerTest : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  Words Worker(Words launcher, const Words& flags = {}) const {
    const Words worker =
        test::KifumillCommand({"selfplay", "--model", dir_ / "models", "--output_dir",
                               dir_ / "games", "--sgf_dir=", "--holdout_pct=0", "--num_games=1",
                               "--num_readouts=4", "--precision=fp32", "--seed=1"});
    launcher.insert(launcher.begin(), {"/usr/bin/env", "--ignore-environment"});
    launcher.insert(launcher.end(), worker.begin(), worker.end());
    launcher.insert(launcher.end(), flags.begin(), flags.end());
    return launcher;
  }
  void WriteModel() const { test::WriteTinyModel(dir_ / "models/000000-a.minigo"); }
  std::string LogOf(const Words& launcher, const Words& flags = {}) const {
    return test::Process(Worker(launcher, flags)).Wait().err;
  }
  size_t DistinctGames() const {
    std::set<std::vector<std::optional<int64_t>>> games;
    for (const Path& file : test::FilesUnder(dir_ / "games")) {
      std::vector<std::optional<int64_t>> moves;
      for (const auto& example : preprocessing::ReadExamples(file)) moves.push_back(example.c);
      games.insert(moves);
    }
    return games.size();
  }

  test::TempDir dir_;
};

TEST_F(ScheduledWorkerTest, EachTaskAndEachRestartPlaysOtherGamesFromOneSeed) {
  WriteModel();
  const std::string job = "SLURM_JOB_ID=9";
  const std::string array = "SLURM_ARRAY_JOB_ID=7";
  const std::vector<std::pair<Words, std::string>> tasks = {
      {{}, "0"},
      {{job}, "9"},
      {{job}, "9"},
      {{job, "SLURM_STEP_ID=0", "SLURM_PROCID=5"}, "9.0.5"},
      {{job, array, "SLURM_ARRAY_TASK_ID=2"}, "7_2"},
      {{job, array, "SLURM_ARRAY_TASK_ID=2", "SLURM_RESTART_COUNT=1"}, "7_2r1"}};
  for (const auto& [environment, id] : tasks) {
    EXPECT_THAT(LogOf(environment, {"--threads=1"}), testing::HasSubstr("Worker " + id + ","));
  }
  EXPECT_EQ(DistinctGames(), tasks.size() - 1);
  EXPECT_THAT(LogOf({job}, {"--worker_id=mine"}), testing::HasSubstr("Worker mine,"));
}

TEST_F(ScheduledWorkerTest, TakesNoMoreThreadsThanItIsAllowedCpus) {
  WriteModel();
  const std::string cpu = std::to_string(sched_getcpu());
  EXPECT_THAT(LogOf({"SLURM_CPUS_PER_TASK=8", "taskset", "--cpu-list", cpu}),
              testing::HasSubstr("threads: 1\n"));
  EXPECT_THAT(LogOf({"SLURM_CPUS_PER_TASK=1"}), testing::HasSubstr("threads: 1\n"));
  EXPECT_THAT(LogOf({"SLURM_CPUS_PER_TASK=1"}, {"--threads=3"}),
              testing::HasSubstr("threads: 3\n"));
}

TEST_F(ScheduledWorkerTest, WaitsForTheFirstModelOnlyIfAsked) {
  EXPECT_EQ(test::Process(Worker({})).Wait().status, 1);
  test::Process stopped(Worker({}, {"--wait_for_model", "--json"}));
  test::Process patient(Worker({}, {"--wait_for_model", "--json"}));
  for (const test::Process* worker : {&stopped, &patient}) {
    ASSERT_TRUE(
        test::Eventually([&] { return worker->err().find("Waiting") != std::string::npos; }));
  }
  stopped.Signal(SIGTERM);
  const test::Outcome early = stopped.Wait();
  EXPECT_EQ(early.status, 0);
  EXPECT_EQ(early.json()["games"], 0);
  WriteModel();
  EXPECT_EQ(patient.Wait().json()["games"], 1);
}

TEST(CheckOption, JudgesFlagsAndRunsNothing) {
  const test::TempDir dir;
  EXPECT_EQ(test::Kifumill({"--check", "bootstrap", "--base_dir", dir.path()}).status, 0);
  EXPECT_THAT(test::FilesUnder(dir.path()), testing::IsEmpty());
  EXPECT_EQ(test::Kifumill({"--check", "train", "--precision=int8"}).status, 2);
  EXPECT_EQ(test::Kifumill({"--check"}).status, 2);
}

}  // namespace
}  // namespace kifumill::cli
