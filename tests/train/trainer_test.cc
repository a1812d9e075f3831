#include "train/trainer.h"

#include <set>

#include "store/models.h"
#include "tests/support/tiny_network.h"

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

class TrainerTest : public testing::Test {
 protected:
  Path Chunk(int model) const {
    return run_.chunks() / fmt::format("{:06}-a-0.tfrecord.zz", model);
  }
  static HistoryEntry Generation(Trainer& trainer, int64_t steps) {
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
  RunDirectory run_{dir_.path()};
  TrainerOptions options_ = {.run = run_,
                             .learner = {.batch_size = 8, .precision = Precision::kFp32, .seed = 1},
                             .architecture = test::TinyArchitecture(),
                             .train_ratio = 2,
                             .steps_per_model = 2,
                             .keep_checkpoints = 2};
};

TEST_F(TrainerTest, TheWindowDropsOldChunksAndSkipsBadOnes) {
  ChunkFollower follower(run_.chunks(), options_.architecture, {20, 20});
  test::WriteTinyChunk(Chunk(1), 20, -1);
  follower.Refresh();
  test::WriteTinyChunk(Chunk(2), 10);
  test::WriteTinyChunk(Chunk(3), 10);
  const std::string whole = test::Read(Chunk(3));
  test::Write(Chunk(4), whole.substr(0, whole.size() - 9));
  follower.Refresh();
  follower.Refresh();
  EXPECT_EQ(follower.examples_seen(), 40);
  EXPECT_EQ(follower.skipped(), 1);
  EXPECT_EQ(follower.window().size(), 20);
  Random random(1);
  EXPECT_THAT(follower.window().Draw(64, false, random).outcomes.ToVector(), testing::Each(1));

  EXPECT_ERROR(Window(test::TinyArchitecture(7)).Read(Chunk(1)),
               "000001-a-0.tfrecord.zz: record 1");
}

TEST_F(TrainerTest, SamplingTurnsPlanesAndTargetsAlike) {
  Window window(options_.architecture);
  Window::Block block = window.Read(test::WriteTinyChunk(Chunk(1), 1));
  Targets& targets = block[0].targets;
  std::swap(targets.policy[1], targets.policy[12]);  // The policy now points at the stone.
  targets.ownership.resize(25);
  targets.ownership[1] = 1;
  window.Append(block);
  Random random(1);
  const Batch batch = window.Draw(100, true, random);
  std::set<int64_t> images;
  for (int i = 0; i < 100; ++i) {
    const std::span policy = batch.policies.values().subspan(i * 26, 26);
    const int64_t point = std::ranges::max_element(policy) - policy.begin();
    EXPECT_EQ(batch.planes.values()[(i * 25 + point) * 17 + 1], 1);
    EXPECT_EQ(batch.ownership.values()[i * 25 + point], 1);
    images.insert(point);
  }
  EXPECT_EQ(images.size(), 8);
}

TEST_F(TrainerTest, KeepsToTheRatioAcrossRestarts) {
  {
    Trainer trainer(options_);
    EXPECT_ERROR(Trainer second(options_), "another trainer");
    EXPECT_EQ(trainer.Refresh(), 0);
    test::WriteTinyChunk(Chunk(1), 20);
    EXPECT_EQ(trainer.Refresh(), 5);
    Generation(trainer, 3);
    trainer.Train(1);  // Lost, as in a kill.
    EXPECT_EQ(trainer.Refresh(), 1);
  }
  Trainer trainer(options_);
  EXPECT_EQ(trainer.Refresh(), 2);
  std::filesystem::remove(Chunk(1));
  test::WriteTinyChunk(Chunk(2), 8);
  EXPECT_EQ(trainer.Refresh(), 4);
  const HistoryEntry entry = Generation(trainer, 4);
  EXPECT_EQ(entry.model, "000002-kifumill");
  EXPECT_EQ(entry.step, 7);
  EXPECT_EQ(entry.examples, 28);
}

TEST_F(TrainerTest, PublishesEveryModelAndKeepsTheLastCheckpoints) {
  test::WriteTinyChunk(Chunk(1), 100);
  EXPECT_EQ(Trainer(options_).Follow(7, {}).steps, 7);
  EXPECT_THAT(Numbers(net::ListModels(run_.models())), ElementsAre("0", "1", "2", "3", "4"));
  EXPECT_THAT(Numbers(core::ListCheckpoints(run_.checkpoints())), ElementsAre("0", "3", "4"));
  EXPECT_EQ(std::ranges::count(test::Read(run_.history()), '\n'), 4);
}

TEST_F(TrainerTest, FallsBackOnAnOlderCheckpointButNeverOnRandomWeights) {
  test::WriteTinyChunk(Chunk(1), 100);
  Trainer(options_).Follow(4, {});
  test::Write(run_.checkpoints() / "000002-kifumill.data-00000-of-00001", "cut short");
  {
    Trainer trainer(options_);
    const HistoryEntry entry = Generation(trainer, 1);
    EXPECT_EQ(entry.model, "000003-kifumill");
    EXPECT_EQ(entry.step, 3);
  }
  test::Write(run_.checkpoints() / "000003-kifumill.index", "junk");
  EXPECT_ERROR(Trainer trainer(options_), "no trained checkpoint here is whole");
  std::filesystem::remove_all(run_.checkpoints());
  EXPECT_ERROR(Trainer trainer(options_), "has models but no checkpoint");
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

TEST_F(TrainerTest, TheLastRatingIsOfAPublishedModelOnAWholeLine) {
  EXPECT_EQ(LastRating(run_.history()), std::nullopt);
  AppendToHistory(run_.history(), {.model = "rated", .elo = 50});
  AppendToHistory(run_.history(), {.model = "unrated"});
  AppendToHistory(run_.history(), {.model = "refused", .elo = 9, .published = false});
  test::Write(run_.history(), test::Read(run_.history()) + R"({"model":"cut","elo":1)");
  EXPECT_EQ(LastRating(run_.history()), std::pair(std::string("rated"), 50.0));
}

}  // namespace
}  // namespace kifumill::train
