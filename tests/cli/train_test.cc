#include <csignal>
#include <set>

#include <nlohmann/json.hpp>

#include "store/models.h"
#include "tests/support/process.h"
#include "tests/support/tiny_network.h"
#include "train/options.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

class TrainCommandTest : public testing::Test {
 protected:
  static std::vector<std::string> Train(std::vector<std::string> words) {
    words.insert(words.begin(), {"train", "--json", "--threads=1", "--precision=fp32", "--seed=1"});
    return test::KifumillCommand(words);
  }
  static std::vector<std::string> TrainTiny(std::vector<std::string> words) {
    words.insert(words.begin(), {"--board_size=5", "--trunk_layers=1", "--conv_width=8",
                                 "--fc_width=8", "--batch_size=8"});
    return Train(words);
  }
  static test::Outcome Finished(const std::vector<std::string>& command) {
    return test::Process(command).Wait();
  }
  size_t Models() const { return store::ListModels(dir_ / "models").size(); }

  test::TempDir dir_;
  Path chunks_ = dir_ / "data/training_chunks";
  Path chunk_ = test::WriteTinyChunk(chunks_ / "000000-a-0.tfrecord.zz", 20);
};

TEST_F(TrainCommandTest, ThreeStepsReproduceTensorFlow) {
  SKIP_WITHOUT_FIXTURES();
  const Path fixture = test::Fixture("train_step");
  const auto losses = nlohmann::json::parse(test::Read(fixture / "losses.json"));
  const core::Checkpoint expected(fixture / "after");
  for (const int partitions : {1, 2}) {
    for (const int steps : {1, 2, 3}) {
      const test::Outcome run = Finished(
          Train({"--checkpoint", fixture / "before", "--save", dir_ / "after", "--batch_size=32",
                 "--optimizer=momentum", "--learning_rate=0.01", "--shuffle=false",
                 "--random_rotation=false", fmt::format("--steps={}", steps),
                 fmt::format("--partitions={}", partitions), fixture / "batch.tfrecord.zz"}));
      EXPECT_NEAR(run.json()["loss"], losses["loss_before_each_step"][steps - 1], 1e-4);
    }
    const core::Checkpoint actual(dir_ / "after");
    EXPECT_EQ(actual.entries().at("conv2d/kernel/Momentum").partitions.back(), partitions);
    const auto floats = [](const core::Tensor& tensor) {
      return tensor.CastTo(core::DType::kFloat32).ToVector();
    };
    for (const auto& [name, entry] : expected.entries()) {
      EXPECT_THAT(floats(actual.Read(name)),
                  testing::Pointwise(testing::FloatNear(1e-4), floats(expected.Read(name))))
          << name;
    }
  }
}

TEST_F(TrainCommandTest, TheFlagSelectsEveryOptimizer) {
  std::set<std::string> checkpoints;
  for (const std::string& name : train::OptimizerNames()) {
    const test::Outcome run =
        Finished(TrainTiny({"--optimizer", name, "--save", dir_ / name, chunk_}));
    EXPECT_EQ(run.json()["examples"], 20) << name;
    checkpoints.insert(test::Read(dir_ / (name + ".data-00000-of-00001")));
  }
  // Without sparse gradients or weight decay, lazy_adam and adamw are adam.
  EXPECT_GE(checkpoints.size(), train::OptimizerNames().size() - 2);
}

TEST_F(TrainCommandTest, WaitsForChunksSkipsDamagedOnesAndResumesAfterAKill) {
  test::Write(chunks_ / "000000-a-1.tfrecord.zz", "junk");
  const auto command =
      TrainTiny({"--base_dir", dir_.path(), "--train_ratio=2", "--steps_per_model=4"});
  const auto waits = [](const test::Process& trainer) {
    return test::Eventually([&] { return trainer.err().find("Waiting") != std::string::npos; });
  };
  {
    const test::Process killed(command);
    ASSERT_TRUE(waits(killed));
    EXPECT_THAT(killed.err(), HasSubstr("Skipping " + (chunks_ / "000000-a-1").string()));
    EXPECT_EQ(Models(), 2);
  }
  test::Process trainer(command);
  ASSERT_TRUE(waits(trainer));
  EXPECT_THAT(trainer.err(), HasSubstr("from step 4"));
  test::WriteTinyChunk(chunks_ / "000001-b-0.tfrecord.zz", 12);
  ASSERT_TRUE(test::Eventually([&] { return Models() == 3; }));
  trainer.Signal(SIGTERM);
  const test::Outcome run = trainer.Wait();
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.json()["steps"], 4);
}

TEST_F(TrainCommandTest, DivergencePublishesNothing) {
  // After one step the weights are too large to use; in the second the loss shows it.
  for (const char* steps : {"--steps=1", "--steps=5"}) {
    const test::Outcome run =
        Finished(TrainTiny({"--base_dir", dir_.path(), "--learning_rate=1e38", steps}));
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, testing::ContainsRegex("kifumill: .*step [12]"));
    EXPECT_EQ(Models(), 1);
    EXPECT_THAT(core::ListCheckpoints(dir_ / "checkpoints"), testing::SizeIs(1));
  }
  EXPECT_EQ(Finished(TrainTiny({"--save", dir_ / "net", "--learning_rate=1e38", chunk_})).status,
            1);
  EXPECT_FALSE(exists(dir_ / "net.index"));
}

TEST_F(TrainCommandTest, StartsARunFromAMinigoCheckpoint) {
  SKIP_WITHOUT_FIXTURES();
  test::Copy(test::Fixture("train_step/batch.tfrecord.zz"), chunks_ / "000000-b-0.tfrecord.zz");
  const test::Outcome run =
      Finished(Train({"--base_dir", dir_.path(), "--steps=1", "--batch_size=8", "--checkpoint",
                      test::Fixture("train_step/after")}));
  EXPECT_THAT(run.err, HasSubstr("2 blocks of 16 from step 3"));
  EXPECT_EQ(run.json()["skipped"], 1);  // The chunk for another board.
  EXPECT_EQ(Models(), 2);
}

TEST_F(TrainCommandTest, RefusesFlagsThatCannotBeMeant) {
  const std::string save = "--save=" + (dir_ / "net").string();
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{chunk_}, "needs --save"},
           {{save}, "--save goes with files"},
           {{save, chunk_, "--lr_boundaries=9,3"}, "must be rising"},
           {{save, chunk_, "--weight_decay=0.1"}, "needs --optimizer=adamw"}}) {
    const test::Outcome run = Finished(Train(words));
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST_F(TrainCommandTest, ValidateScoresTheHoldoutGamesBetterAfterTraining) {
  test::WriteTinyChunk(dir_ / "data/holdout/000000-a/game.tfrecord.zz", 3);
  test::Write(dir_ / "data/holdout/000000-a/junk.tfrecord.zz", "junk");
  Finished(TrainTiny({"--base_dir", dir_.path(), "--train_ratio=0", "--steps=60"}));
  const auto validate = [&](const std::string& flag) {
    return test::Kifumill({"validate", "--json", "--base_dir", dir_.path(), flag});
  };
  const auto before = validate("--model=" + store::ListModels(dir_ / "models")[0].string()).json();
  const test::Outcome after = validate("--strict");
  EXPECT_EQ(after.status, 1);
  EXPECT_THAT(after.err, HasSubstr("junk.tfrecord.zz"));
  EXPECT_EQ(after.json()["examples"], 3);
  EXPECT_EQ(after.json()["top1"], 1);
  EXPECT_LT(after.json()["policy_loss"], before["policy_loss"]);
  EXPECT_LT(after.json()["value_loss"], before["value_loss"]);
  EXPECT_EQ(nlohmann::json::parse(test::Read(dir_ / "history.jsonl"))["holdout"]["top1"], 1);
}

}  // namespace
}  // namespace kifumill::cli
