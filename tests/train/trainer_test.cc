#include "train/trainer.h"

#include <set>

#include "preprocessing/record_reader.h"
#include "store/models.h"
#include "tests/support/tiny_network.h"
#include "train/divergence.h"
#include "train/rollback.h"
#include "train/validation.h"

namespace kifumill::train {
namespace {

using testing::ElementsAre;

TEST(WindowSize, GrowsMoreSlowlyThanTheRunUpToItsLimit) {
  const WindowOptions options = {1500, 30'000};
  EXPECT_EQ(WindowSize(options, 0), 1500);
  EXPECT_EQ(WindowSize(options, 1500), 1500);
  EXPECT_NEAR(WindowSize(options, 16 * 1500), 1500 + 800 * (8 - 1), 1);
  EXPECT_EQ(WindowSize(options, 1'000'000'000), 30'000);
}

TEST(WindowSize, HoldsItsLeastShareOfTheRunUpToItsLimit) {
  const WindowOptions options = {.min_examples = 1500, .max_examples = 30'000, .least_share = 0.5};
  EXPECT_EQ(WindowSize(options, 1000), 1500);
  EXPECT_EQ(WindowSize(options, 24'000), 12'000);
  EXPECT_EQ(WindowSize(options, 100'000), 30'000);
}

class TrainerTest : public testing::Test {
 protected:
  Path Chunk(int model) const {
    return run_.chunks() / store::ChunkName(store::TrainedModelName(model), 0);
  }
  static store::HistoryEntry Generation(Trainer& trainer, int64_t steps) {
    trainer.Refresh();
    trainer.Train(steps);
    const Candidate candidate = trainer.Checkpoint();
    trainer.Publish(candidate);
    return candidate.entry;
  }
  static std::vector<std::string> Numbers(const std::vector<Path>& paths) {
    std::vector<std::string> numbers;
    numbers.reserve(paths.size());
    for (const Path& path : paths) numbers.push_back(path.filename().string().substr(5, 1));
    return numbers;
  }

  test::TempDir dir_;
  store::RunDirectory run_{dir_.path()};
  store::RunOwner owner_{run_};
  TrainerOptions options_ = {.learner = {.batch_size = 8, .precision = Precision::kFp32, .seed = 1},
                             .architecture = test::TinyArchitecture(),
                             .supply = {.train_ratio = 2},
                             .steps_per_model = 2,
                             .keep_checkpoints = 2};
};

TEST_F(TrainerTest, AStartThatWasKilledKeepsItsCheckpointAndPublishesTheSameModel) {
  const Trainer killed(options_, owner_);
  const Path model = ModelFile(run_, store::kFirstModel);
  const std::string published = test::Read(model);
  remove(model);
  options_.learner.seed = 2;
  const Trainer next(options_, owner_);
  EXPECT_EQ(test::Read(model), published);
}

TEST_F(TrainerTest, ValidatesOnlyOnGamesOfTheWindowsAge) {
  options_.supply.window = {.min_examples = 16, .max_examples = 16};
  Trainer trainer(options_, owner_);
  test::WriteTinyChunk(Chunk(1), 8);
  test::WriteTinyChunk(run_.holdout() / "000001-kifumill/old.tfrecord.zz", 30);
  EXPECT_EQ(Generation(trainer, 2).holdout.value().examples, 30);
  for (const int model : {2, 3}) test::WriteTinyChunk(Chunk(model), 8);
  test::WriteTinyChunk(run_.holdout() / "000003-kifumill/new.tfrecord.zz", 3);
  const store::HoldoutScores scores = Generation(trainer, 4).holdout.value();
  EXPECT_EQ(std::pair(scores.examples, scores.games), std::pair(3L, 1L));
}

TEST_F(TrainerTest, ANewRatioAppliesOnlyToNewExamples) {
  test::WriteTinyChunk(Chunk(1), 20);
  Trainer(options_, owner_).Follow(4, {});
  options_.supply.train_ratio = 4;
  Trainer trainer(options_, owner_);
  EXPECT_EQ(trainer.Refresh(), 1);
  test::WriteTinyChunk(Chunk(2), 20);
  EXPECT_EQ(trainer.Refresh(), 1 + 10);
}

TEST_F(TrainerTest, KeepsToTheRatioAcrossRestarts) {
  {
    Trainer trainer(options_, owner_);
    EXPECT_EQ(trainer.Refresh(), 0);
    test::WriteTinyChunk(Chunk(1), 20);
    EXPECT_EQ(trainer.Refresh(), 5);
    Generation(trainer, 3);
    trainer.Train(1);  // Lost, as in a kill.
    EXPECT_EQ(trainer.Refresh(), 1);
  }
  Trainer trainer(options_, owner_);
  EXPECT_EQ(trainer.Refresh(), 2);
  std::filesystem::remove(Chunk(1));
  test::WriteTinyChunk(Chunk(2), 8);
  EXPECT_EQ(trainer.Refresh(), 4);
  const store::HistoryEntry entry = Generation(trainer, 4);
  EXPECT_EQ(entry.model, "000002-kifumill");
  EXPECT_EQ(entry.step, 7);
  EXPECT_EQ(entry.examples, 28);
}

TEST_F(TrainerTest, PublishesEveryModelAndKeepsTheLastCheckpoints) {
  test::WriteTinyChunk(Chunk(1), 100);
  EXPECT_EQ(Trainer(options_, owner_).Follow(7, {}).steps, 7);
  EXPECT_THAT(Numbers(store::ListModels(run_.models())), ElementsAre("0", "1", "2", "3", "4"));
  EXPECT_THAT(Numbers(core::ListCheckpoints(run_.checkpoints())), ElementsAre("0", "3", "4"));
  EXPECT_EQ(std::ranges::count(test::Read(run_.history()), '\n'), 4);
}

TEST_F(TrainerTest, FallsBackOnAnOlderCheckpointButNeverOnRandomWeights) {
  test::WriteTinyChunk(Chunk(1), 100);
  Trainer(options_, owner_).Follow(4, {});
  test::Write(run_.checkpoints() / "000002-kifumill.data-00000-of-00001", "cut short");
  {
    Trainer trainer(options_, owner_);
    const store::HistoryEntry entry = Generation(trainer, 1);
    EXPECT_EQ(entry.model, "000003-kifumill");
    EXPECT_EQ(entry.step, 3);
  }
  test::Write(run_.checkpoints() / "000003-kifumill.index", "junk");
  EXPECT_ERROR(Trainer trainer(options_, owner_), "no trained checkpoint here is whole");
  std::filesystem::remove_all(run_.checkpoints());
  EXPECT_ERROR(Trainer trainer(options_, owner_), "has models but no checkpoint");
}

TEST_F(TrainerTest, ValidationGivesTheLossesOfAKnownNetwork) {
  // Half of the policy is on the centre, and the value is 0.
  net::Network network(options_.architecture, 1);
  std::vector<float> bias(26);
  bias[12] = std::log(25.0F);
  test::SetVariable(network, "dense/bias", bias);
  for (const char* name : {"dense/kernel", "dense_2/kernel"}) test::SetVariable(network, name, {0});
  test::Write(Chunk(3), "junk");
  const std::vector files = {test::WriteTinyChunk(Chunk(1), 3, -1),
                             test::WriteTinyChunk(Chunk(2), 1, 0), Chunk(3)};
  const Validation result = Validate(*test::Compiled(std::move(network)), files, {.threads = 2});
  EXPECT_EQ(result.examples, 4);
  EXPECT_NEAR(result.policy_loss, std::log(2), 1e-5);
  EXPECT_NEAR(result.value_loss, 0.75, 1e-5);
  EXPECT_EQ(result.top1, 1);
  EXPECT_EQ(result.skipped_files, 1);
}

TEST_F(TrainerTest, RefusesToStartAgainFromTheFirstCheckpoint) {
  test::WriteTinyChunk(Chunk(1), 100);
  Trainer(options_, owner_).Follow(2, {});
  core::RemoveCheckpoint(run_.checkpoints() / "000001-kifumill");
  EXPECT_ERROR(Trainer trainer(options_, owner_), "has got to 000001-kifumill, but no checkpoint");
}

TEST_F(TrainerTest, PublishesItsLastModelAgainIfAllAreGone) {
  test::WriteTinyChunk(Chunk(1), 100);
  Trainer(options_, owner_).Follow(2, {});
  const std::string model = test::Read(ModelFile(run_, "000001-kifumill"));
  for (const Path& file : store::ListModels(run_.models())) remove(file);
  const Trainer trainer(options_, owner_);
  EXPECT_TRUE(test::Read(store::ListModels(run_.models()).at(0)) == model);
}

TEST_F(TrainerTest, StopsWhenOnlyUnusableChunksCome) {
  test::Write(Chunk(1), "junk");
  EXPECT_ERROR(Trainer(options_, owner_).Follow(0, {}), "nothing to train on");
}

TEST(IsFarWorse, SparesANetworkThatKnowsNothingYetButNotOneThatForgets) {
  const auto worse = [](Losses now, Losses last) { return IsFarWorse(now, last, 1.5, {}); };
  EXPECT_FALSE(worse({.policy = 3, .value = 1.9}, {.policy = 2, .value = 1}));
  EXPECT_TRUE(worse({.policy = 3, .value = 2.1}, {.policy = 2, .value = 1}));
  EXPECT_FALSE(worse({.policy = 14, .value = 2}, {.policy = 4.4, .value = 1}));
  EXPECT_TRUE(worse({.policy = 15, .value = 2}, {.policy = 4.4, .value = 1}));
  // A uniform policy on 9x9 has a loss of 4.41.
  EXPECT_TRUE(worse({.policy = 4.3, .value = 0.3}, {.policy = 3.5, .value = 0.3}));
}

TEST_F(TrainerTest, ARollbackRepublishesAnEarlierModelAndOwesNothingForIt) {
  test::WriteTinyChunk(Chunk(1), 16);
  Trainer(options_, owner_).Follow(4, {});
  EXPECT_ERROR(CheckpointNumbered(run_, 7), "one of these: 0, 1, 2");
  const store::HistoryEntry entry = RollBack(owner_, core::Checkpoint(CheckpointNumbered(run_, 1)));
  EXPECT_EQ(entry.model, "000003-kifumill");
  EXPECT_TRUE(test::Read(ModelFile(run_, entry.model)) ==
              test::Read(ModelFile(run_, entry.copy_of)));
  Trainer trainer(options_, owner_);
  EXPECT_EQ(trainer.Refresh(), 0);
  test::WriteTinyChunk(Chunk(2), 4);
  EXPECT_EQ(Generation(trainer, 1).step, 3);
}

TEST_F(TrainerTest, ARollbackGivesImportsTheDrawsThatItUndoes) {
  test::WriteTinyChunk(run_.chunks() / "000000-import-0.tfrecord.zz", 12);
  test::WriteTinyChunk(Chunk(1), 4);
  Trainer(options_, owner_).Follow(4, {});
  RollBack(owner_, core::Checkpoint(CheckpointNumbered(run_, 0)));
  Trainer trainer(options_, owner_);
  EXPECT_EQ(trainer.Refresh(), 3);
  EXPECT_EQ(trainer.examples_seen(), 16);
}

TEST_F(TrainerTest, TheWindowDrawsByWeight) {
  const preprocessing::Example plain =
      preprocessing::ReadExamples(test::WriteTinyChunk(Chunk(1), 1)).at(0);
  Window window(options_.architecture);
  for (const std::vector<float>& weights : {std::vector{0.5F, 1.0F}, {-3.0F, 2.5F, 1e30F}}) {
    Window::Block block;
    for (const float weight : weights) {
      preprocessing::Example example = plain;
      if (weight != 1) example.sampling_weight = weight;
      block.lots[5].Add(Sample(example, options_.architecture));
    }
    window.Append(std::move(block));
  }
  EXPECT_EQ(window.size(), 5);
  std::map<float, int> draws;
  Random random(1);
  for (const Sample* sample : window.Pick(208'000, random)) ++draws[sample->weight];
  EXPECT_NEAR(draws[-3], 31, 25);
  EXPECT_NEAR(draws[0.5F], 1000, 130);
  EXPECT_NEAR(draws[1], 2000, 180);
  EXPECT_NEAR(draws[2.5F], 5000, 280);
  EXPECT_NEAR(draws[1e30F], 200'000, 400);
}

}  // namespace
}  // namespace kifumill::train
