// Runs that released versions wrote, and one of Minigo's, must open whole and go on.

#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

class ReleasedRunTest : public TinyRunTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_FIXTURES();
    const Path archive = test::Fixture("released/d4c320c.tar.gz");
    ASSERT_EQ(
        test::Process({"/usr/bin/env", "tar", "-xzf", archive, "-C", dir_.path()}).Wait().status,
        0);
  }

  void ExpectEveryExampleOnce() const {
    EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
    const auto records = [](const Path& folder) {
      std::multiset<std::string> all;
      for (const auto& example : ExamplesIn(folder)) {
        all.insert(preprocessing::ExampleCodec().Serialize(example));
      }
      return all;
    };
    EXPECT_TRUE(records(run_.chunks()) == records(run_.selfplay()));
  }
};

TEST_F(ReleasedRunTest, OneOfRunResumesAtItsStepWithItsKomiAndRecipe) {
  run_ = store::RunDirectory(dir_ / "pooling-7x7");
  const auto before = Contents();
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
  ExpectRefusal("run --board_size=9", "does not fit this run");
  EXPECT_TRUE(Contents() == before);

  const size_t examples = ExamplesIn(run_.selfplay()).size();
  Do("selfplay --num_games=1 --num_readouts=2 --holdout_pct=0");
  EXPECT_THAT(Do("train --steps=1 --train_ratio=0").err, testing::HasSubstr("from step 182"));
  Do("run --num_games=1 --num_readouts=2 --train_ratio=2 --threads=1");
  EXPECT_EQ(Stored()["komi"], 8.5);
  EXPECT_EQ(Stored()["optimizer"], "muon");
  EXPECT_EQ(Stored()["keep_checkpoints"], 2);
  const auto all = ExamplesIn(run_.selfplay());
  const auto at_komi = [](const auto& example) { return example.provenance->komi == 8.5; };
  EXPECT_EQ(std::ranges::count_if(all, at_komi), all.size() - examples);
  ExpectEveryExampleOnce();
}

TEST_F(ReleasedRunTest, WithoutItsSavedSettingsItsKomiIsInItsSgf) {
  run_ = store::RunDirectory(dir_ / "pooling-7x7");
  remove_all(run_.settings());
  Do("run --duration=1ms");
  EXPECT_EQ(Stored()["komi"], 8.5);
  EXPECT_EQ(Stored()["conv_width"], 16);
}

TEST_F(ReleasedRunTest, OneOfTheSeparateRolesGathersItsHeldAndNewGamesOnce) {
  run_ = store::RunDirectory(dir_ / "minigo-5x5");
  EXPECT_GT(Do("gather --strict").json()["examples"], 272);
  EXPECT_EQ(Do("gather").json()["examples"], 0);
  ExpectEveryExampleOnce();
  EXPECT_THAT(Do("train --steps=3").err, testing::HasSubstr("from step 6"));
  EXPECT_EQ(Models().back().stem(), "000003-kifumill");
  EXPECT_EQ(Stored()["komi"], 7.5);
  EXPECT_EQ(Stored()["batch_size"], 32);
  EXPECT_EQ(Stored()["optimizer"], "momentum");
}

TEST_F(ReleasedRunTest, AFlagThatWasGivenOnceIsNotRevivedAndNeverPrunes) {
  run_ = store::RunDirectory(dir_ / "pooling-7x7");
  const Path last = test::FilesUnder(run_.settings()).at(0);
  const Path earlier = run_.settings() / "run-0.flags";
  test::Write(earlier, test::Read(last) + "--gate=0.9\n");
  test::Write(last, test::Read(last) + "--max_disk_mb=1\n");
  last_write_time(earlier, last_write_time(last) - std::chrono::hours(1));
  EXPECT_THAT(Do("run --duration=1ms").err, testing::HasSubstr("last used with"));
  EXPECT_EQ(Stored()["gate"], 0);
  EXPECT_EQ(Stored()["max_disk_mb"], 0);
}

TEST_F(ReleasedRunTest, ChunksThatDoNotFitItsNetworkAreRefusedWithTheWayOut) {
  run_ = store::RunDirectory(dir_ / "pooling-7x7");
  remove_all(run_.chunks());
  rename(dir_ / "minigo-5x5/data/training_chunks", run_.chunks());
  ExpectRefusal("run", "Move this folder away");
}

TEST_F(ReleasedRunTest, ItsSavedSettingsStartANewRunAndLeaveItAlone) {
  const Path saved = test::FilesUnder(dir_ / "pooling-7x7/settings").at(0);
  Do("run", {"--flagfile", saved, "--duration=1ms"});
  EXPECT_EQ(Stored()["komi"], 8.5);
  EXPECT_FALSE(exists(dir_ / "pooling-7x7/manifest.json"));
}

TEST_F(ReleasedRunTest, ARunOfMinigosGetsAManifestFromItsChunks) {
  test::Copy(test::Fixture("minigo_run"), run_.base());
  ExpectRefusal("run --board_size=13", "does not fit this run, which has 9");
  Do("run --duration=1ms", {"--checkpoint", test::Fixture("models/000001-cgos")});
  EXPECT_EQ(Stored()["input_features"], "agz");
  ExpectEveryExampleOnce();
}

}  // namespace
}  // namespace kifumill::cli
