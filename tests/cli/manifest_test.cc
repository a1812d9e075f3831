// What one command leaves in a run, and what the next makes of it.

#include <csignal>

#include "core/checkpoint.h"
#include "tests/cli/tiny_run.h"
#include "tests/support/tiny_network.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

using ManifestTest = TinyRunTest;

TEST_F(ManifestTest, EveryCommandPlaysAtTheRunsKomi) {
  Learn("", {Config("fast-7x7")});
  Do("run --num_games=2 --threads=1");
  Do("selfplay --num_games=2 --threads=1");
  for (const preprocessing::Example& example : ExamplesIn(run_.selfplay())) {
    ASSERT_EQ(example.provenance.value().komi, 8.5);
  }
  const Words match = {"--num_games=1", "--num_readouts=1", "--opponent", Models()[0]};
  EXPECT_THAT(Do("match", match).err, Not(HasSubstr("komi")));
  EXPECT_THAT(test::Read(test::FilesUnder(run_.matches()).at(0)), HasSubstr("KM[8.5]"));
  EXPECT_EQ(test::Kifumill({"inspect", "--json", Models().back()}).json()["komi"], 8.5);

  const test::Outcome gtp =
      test::Kifumill({"gtp", "--model", Models().back()}, "final_score\nkomi 6.5\n");
  EXPECT_THAT(gtp.out, HasSubstr("W+8.5"));
  EXPECT_THAT(gtp.err, HasSubstr("was trained at komi 8.5, and will misjudge games at 6.5"));
}

TEST_F(ManifestTest, AGivenFlagWinsAndOnlyAnOwnerStoresIt) {
  Learn("--board_size=5 --recipe=fast");
  const nlohmann::json before = Stored();
  EXPECT_THAT(
      Do("selfplay --num_games=1 --komi=3 --holdout_pct=0", {"--output_dir", dir_ / "elsewhere"})
          .err,
      testing::AllOf(HasSubstr("Changing --komi from 7.5 to 3 for this command only"),
                     HasSubstr("was trained at komi 7.5")));
  EXPECT_EQ(Stored(), before);
  EXPECT_THAT(Do("run --duration=1ms --learning_rate=0.5").err,
              HasSubstr("Changing --learning_rate from 0.02 to 0.5 for the run"));
  EXPECT_EQ(Stored()["learning_rate"], 0.5);
  for (const char* own : {"threads", "seed", "duration", "num_games", "base_dir", "precision"}) {
    EXPECT_FALSE(Stored().contains(own)) << own;
  }
}

TEST_F(ManifestTest, ARunMovesToTheSeparateRolesAndBack) {
  Learn("--board_size=5");
  const nlohmann::json settings = Stored();
  const size_t models = Models().size();
  {
    // Without new games the trainer owes at most what `run` had left over.
    test::Process trainer(Command("train --threads=1"));
    ASSERT_TRUE(
        test::Eventually([&] { return trainer.err().find("Waiting") != std::string::npos; }));
    EXPECT_LE(Models().size(), models + 1);
    const test::Process gather(Command("gather --interval=20ms"));
    const test::Process worker(Command("selfplay --run_forever --threads=1"));
    ASSERT_TRUE(test::Eventually([&] { return Models().size() > models + 3; }));
    trainer.Signal(SIGTERM);
    EXPECT_EQ(trainer.Wait().status, 0);
  }
  const core::Checkpoint checkpoint(core::FindCheckpoint(run_.checkpoints()).value());
  EXPECT_TRUE(checkpoint.entries().contains("conv2d/kernel/ExponentialMovingAverage"));
  EXPECT_FALSE(checkpoint.entries().contains("conv2d/kernel/Momentum"));
  const std::string history = test::Read(run_.history());
  const auto step = [&](size_t line) -> int {
    return nlohmann::json::parse(Split(history, "\n").at(line))["step"];
  };
  EXPECT_EQ(step(models + 2) - step(models + 1), 4);

  EXPECT_GT(Do("run --steps=4 --threads=1").json()["generations"], 0);
  EXPECT_EQ(Stored(), settings);
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
}

TEST_F(ManifestTest, RolesThatStartBeforeTheRunTakeItsSettingsWhenItBegins) {
  const test::Process gather(Command("gather --interval=20ms"));
  const test::Process worker(Command("selfplay --run_forever --wait_for_model --threads=1"));
  ASSERT_TRUE(test::Eventually([&] { return worker.err().find("Waiting") != std::string::npos; }));
  // Far fewer examples than fill a chunk.
  Do(fmt::format("train {} --board_size=5 --komi=2 --steps=4 --threads=1", kTiny),
     {"--recipe=fast"});
  const preprocessing::Example example = ExamplesIn(run_.chunks()).at(0);
  EXPECT_EQ(example.provenance.value().komi, 2);
  EXPECT_TRUE(example.td_value.has_value());
}

TEST_F(ManifestTest, BootstrapLeavesTheRecipeOpenUnlessItIsNamed) {
  Do("bootstrap --board_size=5 --trunk_layers=1 --num_readouts=3");
  Do("run --duration=1ms");
  EXPECT_EQ(Stored()["network"], "minigo");
  EXPECT_EQ(Stored()["optimizer"], "muon");
  EXPECT_EQ(Stored()["num_readouts"], 3);

  remove_all(run_.base());
  Do("bootstrap --trunk_layers=1", {Config("9x9")});
  Do("run --duration=1ms");
  EXPECT_EQ(Stored()["optimizer"], "momentum");
  EXPECT_EQ(Stored()["end_settled_games"], false);
  ExpectRefusal("run", "--input_features=tactics, of --recipe=fast, does not fit",
                {Config("fast-9x9")});
}

TEST_F(ManifestTest, ARecipesFileIsAsGoodAsItsName) {
  const auto stored_after = [&](const Words& flags) {
    remove_all(run_.base());
    Do("run --duration=1ms", flags);
    return Stored();
  };
  for (const std::string flag : {"--optimizer=adam", "--trunk_layers=1"}) {
    EXPECT_EQ(stored_after({"--recipe=fast", flag}), stored_after({Config("fast-9x9"), flag}))
        << flag;
  }
  EXPECT_EQ(stored_after({Config("9x9")})["end_settled_games"], false);
}

TEST_F(ManifestTest, WhatContradictsTheRunIsRefusedBeforeAnythingIsWritten) {
  net::Network(test::TinyArchitecture(7), 1).Save(dir_ / "seven");
  const Words seven = {"--checkpoint", dir_ / "seven"};
  ExpectRefusal("run --board_size=13", "--board_size does not fit the checkpoint", seven);
  ExpectRefusal("run --optimizer=adam --weight_decay=0.1", "needs --optimizer=adamw");
  ExpectRefusal("train --lr_boundaries=9,3", "must be rising");
  ExpectRefusal("run --listen=nowhere", "--listen must be");
  ExpectRefusal("selfplay", "there is no model here");
  ExpectRefusal("gather", "no such run directory");

  Do("bootstrap --board_size=5 --trunk_layers=1");
  ExpectRefusal("bootstrap", "has a model already");
  ExpectRefusal("train --board_size=7", "--board_size=7 does not fit this run, which has 5");
  ExpectRefusal("train --conv_width=9", "--conv_width does not fit");
  ExpectRefusal("run", "does not fit this run, which has --board_size=5", seven);
  ExpectRefusal("import --input_features=tactics a.sgf", "does not fit this run");
  ExpectRefusal("selfplay", "takes 7x7, agz, nhwc, but this run has 5x5",
                {"--model", test::WriteTinyModel(dir_ / "seven.minigo", 7)});

  const std::string manifest = test::Read(run_.manifest());
  test::Write(run_.manifest(), std::string(manifest).replace(manifest.find("fc_width"), 2, "fd"));
  ExpectRefusal("run", "manifest.json: a run has no setting fd_width; did you mean fc_width?");
}

TEST_F(ManifestTest, ARunThatIsBusyOrCannotListenKeepsItsSettings) {
  Learn("--board_size=5");
  const nlohmann::json before = Stored();
  const test::Process gather(Command("gather --interval=1h --listen=0"));
  ASSERT_TRUE(
      test::Eventually([&] { return gather.err().find("listening") != std::string::npos; }));
  EXPECT_THAT(Try("run --komi=1").err, HasSubstr("another gather is running"));
  const std::string log = gather.err();
  const int port = std::stoi(log.substr(log.find("127.0.0.1:") + 10));
  EXPECT_THAT(Try(fmt::format("train --komi=1 --listen={}", port)).err, HasSubstr("cannot listen"));
  EXPECT_EQ(Stored(), before);
}

TEST_F(ManifestTest, AModelWithoutANumberIsNeverTheNewest) {
  Learn("--board_size=5");
  const Path newest = Models().back();
  test::Copy(Models().front(), run_.models() / "best.minigo");
  EXPECT_EQ(Do("selfplay --num_games=1").json()["model"], newest.stem().string());
  EXPECT_EQ(
      Do("selfplay --num_games=1", {"--model", run_.models() / "best.minigo"}).json()["model"],
      newest.stem().string().substr(0, 7) + "best");
}

TEST_F(ManifestTest, PathsAreTakenAsTheyAreOrRefused) {
  for (const char* path : {"--base_dir=http://host/run", "--base_dir=~/run"}) {
    const test::Outcome outcome = test::Kifumill({"--check", "bootstrap", path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--base_dir must be a path"));
  }
  run_ = store::RunDirectory(dir_ / "$MODEL");
  Learn("--board_size=5");
  EXPECT_EQ(LocalFileSystem().List(dir_.path()).size(), 1);
  EXPECT_EQ(test::Kifumill({"inspect", run_.chunks(), "--output", dir_ / "a.parquet"}).status, 2);
  EXPECT_FALSE(exists(dir_ / "a.parquet"));
}

class ImportThenLearnTest : public TinyRunTest {
 protected:
  // With setup stones, a capture, two moves of one colour, and a pass.
  ImportThenLearnTest() {
    for (char row = 'a'; row <= 'e'; ++row) {
      test::Write(
          dir_ / "games" / std::string(1, row) / "game.sgf",
          fmt::format("(;SZ[5]RE[B+R]AB[ba];W[aa];B[ab];B[c{0}];AW[d{0}];W[e{0}];B[])", row));
    }
  }
  const Words games_ = {dir_ / "games"};
};

TEST_F(ImportThenLearnTest, GamesAreGivenTheRunsPlanesWhenItBegins) {
  Do("import --holdout_pct=0.3", games_);
  ExpectRefusal("run --board_size=9", "does not fit this run, which has 5");
  EXPECT_GT(Learn().json()["generations"], 0);
  EXPECT_EQ(Stored()["input_features"], "tactics_komi");
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
  EXPECT_EQ(Do("import --holdout_pct=0.3", games_).json()["files_written"], 0);

  test::Kifumill(
      {"import", "--input_features=tactics_komi", "--output_dir", dir_ / "fresh", games_[0]});
  std::vector<preprocessing::Example> given = ExamplesIn(run_.selfplay() / "000000-import");
  std::ranges::move(ExamplesIn(run_.holdout() / "000000-import"), std::back_inserter(given));
  for (preprocessing::Example& example : given) example.provenance.value().holdout = 0;
  EXPECT_TRUE(std::ranges::is_permutation(given, ExamplesIn(dir_ / "fresh")));
}

TEST_F(ImportThenLearnTest, ChunksStayIfTheRunIsGivenTheirPlanes) {
  Do("import", games_);
  Do("gather");
  EXPECT_GT(Learn("--recipe=fast --input_features=agz").json()["generations"], 0);
  EXPECT_EQ(Stored()["input_features"], "agz");
  EXPECT_EQ(run_.fs().List(run_.base() / "data").size(), exists(run_.holdout()) ? 3 : 2);
}

TEST_F(ImportThenLearnTest, LaterGamesTakeTheRunsPlanesAndBoard) {
  Learn("--board_size=5");
  test::Write(dir_ / "games/large.sgf", "(;SZ[9]RE[B+R];B[aa])");
  EXPECT_EQ(Do("import", games_).json()["skipped"], 1);
  EXPECT_EQ(Do("gather --strict").json()["examples"], 25);
}

TEST_F(ImportThenLearnTest, ARunOfSeveralBoardsTakesEachOfThem) {
  Do("bootstrap --recipe=strong --boards=5,7 --conv_width=8 --fc_width=8");
  test::Write(dir_ / "games/others.sgf",
              "(;SZ[7]KM[7.5]RE[B+R];B[aa])(;SZ[13]KM[7.5]RE[B+R];B[aa])");
  EXPECT_EQ(Do("import", games_).json()["skipped"], 1);
  EXPECT_EQ(Do("import", games_).json()["files_written"], 0);
  EXPECT_EQ(Do("gather --strict").json()["examples"], 26);
}

TEST_F(ManifestTest, AModelKeepsItsRulesOutsideItsRun) {
  Do("bootstrap --board_size=5 --conv_width=8 --fc_width=8 --trunk_layers=1 --rules=japanese");
  test::Copy(Models().back(), dir_ / "copy.minigo");
  const std::string model = dir_ / "copy.minigo";
  const test::Outcome match =
      test::Kifumill({"match", "--player", model, "--opponent", model, "--num_games=2",
                      "--num_readouts=1", "--threads=1", "--sgf_dir", dir_ / "played"});
  ASSERT_EQ(match.status, 0) << match.err;
  EXPECT_THAT(test::Read(test::FilesUnder(dir_ / "played").at(0)),
              testing::ContainsRegex("RU.[Jj]apanese"));
}

TEST_F(ManifestTest, ALostManifestComesBackFromTheSavedSettings) {
  Learn("--board_size=5 --komi=3.5");
  const nlohmann::json before = Stored();
  remove(run_.manifest());
  Do("run --duration=1ms");
  EXPECT_EQ(Stored(), before);
}

TEST_F(ManifestTest, AWorkerRefusesTheFlagFileOfAnotherBoard) {
  Learn("--board_size=5");
  ExpectRefusal("selfplay", "--board_size=7 does not fit this run", {Config("fast-7x7")});
}

TEST_F(ManifestTest, ARunNeverGoesBackUnasked) {
  Learn("--board_size=5");
  const std::string newest = Models().back().stem();
  for (const Path& file : test::FilesUnder(run_.checkpoints())) {
    if (file.stem() == newest) remove(file);
  }
  ExpectRefusal("train --steps=1", "'kifumill rollback --to=");
  remove_all(run_.models());
  remove_all(run_.checkpoints());
  ExpectRefusal("run", "has a history but no model");
}

}  // namespace
}  // namespace kifumill::cli
