// Runs that released versions wrote, and one of Minigo's, must open whole and go on.

#include "store/history.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

class ReleasedRunTest : public TinyRunTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_FIXTURES();
    for (const char* release : {"released/d4c320c.tar.gz", "released/2ea100a.tar.gz"}) {
      const Words unpack = {"/usr/bin/env",         "tar", "-xzf",
                            test::Fixture(release), "-C",  dir_.path()};
      ASSERT_EQ(test::Process(unpack).Wait().status, 0);
    }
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

TEST_F(ReleasedRunTest, OneOfTwoBoardsKeepsItsTournamentAndGoesOnCountingItsGames) {
  run_ = store::RunDirectory(dir_ / "strong-mixed");
  const nlohmann::json tournament =
      Do("tournament --models_per_run=2 --num_readouts=4 --num_games=4").json();
  EXPECT_EQ(tournament["reused"], 4);
  EXPECT_EQ(tournament["played"], 0);

  const int64_t before = store::WorkIn(store::ReadHistory(run_)).games.value();
  Do("run --num_games=4 --threads=1 --seed=1");
  const net::Model newest = net::LoadModel(Models().back());
  EXPECT_GT(newest.provenance.games, before);
  EXPECT_THAT(newest.boards, testing::ElementsAre(5, 6));
  ExpectEveryExampleOnce();
}

TEST_F(ReleasedRunTest, AnAnalysisGoesOnWithTheFormerBuiltInModelAndIsNotDoneAgain) {
  const auto analyze = [&](const std::string& model) {
    return test::Kifumill({"analyze", "--model", model, "--num_readouts=8", "--json",
                           "--output_dir", dir_ / "analysis", dir_ / "games.sgf"});
  };
  const test::Outcome mixed = analyze("built-in");
  EXPECT_EQ(mixed.status, 2);
  EXPECT_THAT(mixed.err, testing::HasSubstr("former-built-in.minigo"));

  const test::Outcome outcome = analyze(test::SourceFile("pretrained/former-built-in.minigo"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["games_there_already"], 2);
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
