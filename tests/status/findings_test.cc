#include "status/findings.h"

#include <cmath>

#include <gmock/gmock.h>

#include "store/model_names.h"

namespace kifumill::status {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class FindingsTest : public testing::Test {
 protected:
  FindingsTest() {
    run_.ratings.push_back({});
    for (int number = 1; number <= 20; ++number) {
      run_.models.push_back(
          {.name = store::TrainedModelName(number),
           .step = int64_t{100} * number,
           .training_seconds = 1.0 * number,
           .losses = {.policy = 2, .value = 0.5},
           .holdout = {{.policy_loss = 2.1, .target_value_loss = 0.6, .games = 9}}});
      run_.ratings.push_back({.step = int64_t{100} * number, .estimate = {.elo = 30.0 * number}});
    }
  }

  std::vector<std::string> Kinds() const {
    std::vector<std::string> kinds;
    for (const Finding& finding : Diagnose(run_)) kinds.push_back(finding.kind);
    return kinds;
  }

  Symptoms run_ = {.settings = {{"komi", "7.5"}, {"window", "1000"}},
                   .games = 300,
                   .black_wins = 100,
                   .white_wins = 200,
                   .short_games = 10,
                   .moves = 15'000,
                   .has_trainer = true,
                   .has_gather = true,
                   .trainer_idle = 1,
                   .gather_idle = 1,
                   .workers_idle = 1,
                   .room_on_disk = int64_t{10} << 30,
                   .bytes_per_second = 1 << 20};
};

TEST_F(FindingsTest, AHealthyRunHasNoneEvenLongAfterItHasStopped) {
  EXPECT_THAT(Kinds(), IsEmpty());
  run_.has_trainer = run_.has_gather = false;
  run_.trainer_idle = run_.gather_idle = run_.workers_idle = 1e6;
  EXPECT_THAT(Kinds(), IsEmpty());
  EXPECT_THAT(Diagnose(Symptoms()), IsEmpty());
}

TEST_F(FindingsTest, SaysWhichWayTheKomiMustGo) {
  run_.black_wins = 298;
  run_.white_wins = 2;
  ASSERT_THAT(Kinds(), ElementsAre("one_side_wins"));
  EXPECT_THAT(Diagnose(run_)[0].advice, testing::HasSubstr("higher --komi"));
}

TEST_F(FindingsTest, GamesThatEndAtOnce) {
  run_.short_games = 200;
  EXPECT_THAT(Kinds(), ElementsAre("games_end_at_once"));
}

TEST_F(FindingsTest, ARatingThatStallsButNotOneBadMatch) {
  run_.ratings.back().estimate.elo = 0;
  EXPECT_THAT(Kinds(), IsEmpty());
  for (store::Rating& rating : run_.ratings)
    rating.estimate.elo = std::min(rating.estimate.elo, 200.0);
  EXPECT_THAT(Kinds(), ElementsAre("rating_stalled"));
}

TEST_F(FindingsTest, TheSlowRiseOfAnOldRunIsNoStall) {
  for (store::Rating& rating : run_.ratings) rating.estimate.elo = 45 * std::log2(rating.step + 1);
  EXPECT_THAT(Kinds(), IsEmpty());
}

TEST_F(FindingsTest, OverfittingNeedsMoreOfAGapOnFewerGames) {
  for (store::PastModel& model : run_.models) model.holdout.value().policy_loss = 3.2;
  EXPECT_THAT(Kinds(), ElementsAre("overfits"));
  run_.models.back().holdout.value().games = 1;
  EXPECT_THAT(Kinds(), IsEmpty());
}

TEST_F(FindingsTest, AStarvingTrainerIsToldWhichRoleItLacks) {
  run_.trainer_idle = run_.gather_idle = run_.workers_idle = 100;
  ASSERT_THAT(Kinds(), ElementsAre("trainer_starves"));
  EXPECT_THAT(Diagnose(run_)[0].advice, testing::HasSubstr("kifumill selfplay"));
  run_.workers_idle = 1;
  EXPECT_THAT(Kinds(), IsEmpty());  // A chunk is filling.
  run_.has_gather = false;
  ASSERT_THAT(Kinds(), ElementsAre("trainer_starves"));
  EXPECT_THAT(Diagnose(run_)[0].advice, testing::HasSubstr("kifumill gather"));
}

TEST_F(FindingsTest, WorkersWithoutATrainer) {
  run_.has_trainer = false;
  run_.trainer_idle = 100;
  EXPECT_THAT(Kinds(), ElementsAre("workers_starve"));
}

TEST_F(FindingsTest, ABacklogThatGrowsButNotOneThatShrinks) {
  for (store::PastModel& model : run_.models) model.backlog = 10'000 - model.step;
  EXPECT_THAT(Kinds(), IsEmpty());
  for (store::PastModel& model : run_.models) model.backlog = model.step;
  EXPECT_THAT(Kinds(), ElementsAre("trainer_behind"));
}

TEST_F(FindingsTest, ADiskThatRunsOutUnlessPruningWillKeepUp) {
  run_.room_on_disk = 500 << 20;
  EXPECT_THAT(Kinds(), ElementsAre("disk_runs_out"));
  run_.settings["max_disk_mb"] = "1000";
  run_.bytes_of_run = 900 << 20;
  EXPECT_THAT(Kinds(), IsEmpty());
  run_.bytes_of_run = 2000 << 20;
  ASSERT_THAT(Kinds(), ElementsAre("disk_runs_out"));
  EXPECT_THAT(Diagnose(run_)[0].advice, testing::HasSubstr("--window"));
}

}  // namespace
}  // namespace kifumill::status
