// Runs, matches, imports and analyses under other rules than the default.

#include <fmt/format.h>

#include "go/replay.h"
#include "go/scoring.h"
#include "go/sgf/reader.h"
#include "preprocessing/record_writer.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

class RulesTest : public TinyRunTest {
 protected:
  void Bootstrap(std::string_view flags) const {
    Do(fmt::format(
        "bootstrap --board_size=5 --conv_width=8 --fc_width=8 --trunk_layers=1 --seed=1 "
        "--num_readouts=2 {}",
        flags));
  }
  nlohmann::json Manifest() const { return nlohmann::json::parse(test::Read(run_.manifest())); }

  // Black captures a stone with the third move.
  std::string Game(const std::string& rules) const {
    const Path file = dir_ / (rules + ".sgf");
    test::Write(file, fmt::format("(;SZ[5]KM[7.5]RU[{}]RE[B+R];B[ba];W[aa];B[ab];W[{}])", rules,
                                  rules == "Japanese" ? "cc" : "dd"));
    return file;
  }

  // Returns how many games were played to their end.
  static int ExpectCountsBy(const std::string& rules, const Path& folder) {
    int counted = 0;
    for (const Path& file : test::FilesUnder(folder)) {
      const go::GameRecord game = go::ReadSgfFile(file);
      EXPECT_EQ(Name(game.rules), rules);
      const go::Position end = go::Replay(game);
      if (!end.game_over()) continue;
      EXPECT_EQ(game.result, go::FormatScore(go::Score(end))) << test::Read(file);
      ++counted;
    }
    return counted;
  }
};

class EachRulesTest : public RulesTest, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Sets, EachRulesTest, testing::Values("japanese", "new-zealand"));

TEST_P(EachRulesTest, ARunPlaysByThemAndStatesThem) {
  Learn("--board_size=5 --sgf_pct=1 --end_settled_games=false --disable_resign_pct=1 --rules=" +
        GetParam());
  Do("selfplay --num_games=2 --threads=1");
  EXPECT_EQ(Stored()["rules"], GetParam());
  EXPECT_EQ(Manifest()["version"], 2);
  EXPECT_EQ(Manifest()["rules"]["suicide"], GetParam() == "new-zealand");
  EXPECT_GE(ExpectCountsBy(GetParam(), run_.sgf()), 12);
  for (const preprocessing::Example& example : ExamplesIn(run_.selfplay())) {
    ASSERT_EQ(example.provenance->rules, GetParam());
    ASSERT_EQ(example.provenance->prisoners.has_value(), GetParam() == "japanese");
  }
  Do("gather --strict");
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
}

TEST_P(EachRulesTest, TheRefereeCountsByThemForModelsAndEngines) {
  Bootstrap("--rules=" + GetParam());
  const std::string engine = fmt::format(
      "--opponent=gtp:{} gtp --num_readouts=2 --threads=1 --resign_threshold=1 --seed=1",
      test::KifumillCommand({})[0]);
  Do("match --num_games=2 --num_readouts=2 --resign_threshold=1 --threads=1 --seed=1 --strict",
     {engine, "--sgf_dir", dir_ / "games"});
  EXPECT_EQ(ExpectCountsBy(GetParam(), dir_ / "games"), 2);
}

TEST_F(RulesTest, AModelThatLiesInARunBringsItsRules) {
  Bootstrap("--rules=japanese");
  const auto match = [&](const Path& opponent, const char* games) {
    return test::Kifumill({"match", "--player", run_.base(), "--opponent", opponent,
                           "--num_games=2", "--num_readouts=2", "--resign_threshold=1",
                           "--threads=1", "--seed=1", "--sgf_dir", dir_ / games});
  };
  EXPECT_EQ(match(run_.models(), "games").status, 0);
  EXPECT_EQ(ExpectCountsBy("japanese", dir_ / "games"), 2);

  ASSERT_EQ(test::Kifumill({"bootstrap", "--base_dir", dir_ / "other", "--board_size=5",
                            "--conv_width=8", "--trunk_layers=1"})
                .status,
            0);
  EXPECT_THAT(match(dir_ / "other", "refused").err, HasSubstr("choose with --rules"));
  EXPECT_FALSE(exists(dir_ / "refused"));
}

TEST_F(RulesTest, ADefaultRunWritesTheManifestOfEarlierReleases) {
  Bootstrap("--rules=koPOSITIONALscoreAREAtaxNONEsui0");
  EXPECT_EQ(Manifest()["version"], 1);
  EXPECT_EQ(Manifest()["rules"].dump(), R"({"ko":"positional","scoring":"area","suicide":false})");
  EXPECT_FALSE(Stored().contains("rules"));
}

TEST_F(RulesTest, ARunRefusesWorkersAndGamesUnderOthers) {
  ExpectRefusal("bootstrap --rules=house", "--rules must be one of default, chinese");
  Bootstrap("--rules=Korean");
  ExpectRefusal("selfplay --rules=aga", "--rules=aga does not fit this run, which has japanese");
  Do("selfplay --num_games=1 --threads=1 --holdout_pct=0 --rules=japanese");
  ExpectRefusal("run --rules=default", "--rules=default does not fit this run");
  Do("selfplay --num_games=1 --threads=1 --holdout_pct=0 --rules=aga",
     {"--output_dir", run_.selfplay() / "000001-stray"});
  EXPECT_THAT(Try("gather").err, HasSubstr("its rules are aga, but the run's are japanese"));
}

TEST_F(RulesTest, ImportSkipsAnotherCountingUnlessThePlanesShowPrisoners) {
  Bootstrap("");
  const Words games = {Game("Japanese"), Game("AGA")};
  EXPECT_EQ(Do("import", games).json()["skipped_by_reason"]["rules"], 1);
  Do("gather --strict");

  std::filesystem::remove_all(run_.base());
  Bootstrap("--recipe=strong");
  Do("import --strict", games);
  Do("gather --strict");
}

TEST_F(RulesTest, ARunOnPlainPlanesTakesTheCountingOfItsImports) {
  Do("import", {Game("Japanese")});
  ExpectRefusal("bootstrap --rules=aga", "the rules are japanese, but a run on the planes agz");
  Do("import", {Game("AGA")});
  ExpectRefusal("bootstrap", "the rules are aga, japanese");

  std::filesystem::remove_all(run_.base());
  Do("import", {Game("Japanese")});
  Bootstrap("");
  EXPECT_EQ(Stored()["rules"], "japanese");
}

TEST_F(RulesTest, AnalysisKeepsRulesAndPrisonersFromSgfAndFromRecords) {
  const auto analyze = [&](const std::string& input, const char* output) {
    const test::Outcome outcome =
        test::Kifumill({"analyze", "--model=built-in", "--num_readouts=2", "--threads=1",
                        "--output_dir", dir_ / output, input});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return ExamplesIn(dir_ / output);
  };
  const std::vector<preprocessing::Example> first = analyze(Game("Japanese"), "first");
  ASSERT_EQ(first.size(), 4);
  EXPECT_EQ(first[3].provenance->rules, "japanese");
  EXPECT_EQ(first[3].provenance->prisoners, 1);

  preprocessing::RecordWriter writer(dir_ / "last.tfrecord.zz");
  writer.Write(preprocessing::ExampleCodec().Serialize(first[3]));
  writer.Commit();
  const std::vector<preprocessing::Example> second = analyze(dir_ / "last.tfrecord.zz", "second");
  ASSERT_EQ(second.size(), 1);
  EXPECT_EQ(second[0].provenance->prisoners, 1);
  EXPECT_EQ(second[0].provenance->rules, "japanese");
}

TEST_F(RulesTest, ASuicideIsImportedOnlyForRulesThatAllowIt) {
  const Path file = dir_ / "suicide.sgf";
  test::Write(file, "(;SZ[5]KM[7]RU[NZ]RE[W+R]AB[aa]AW[ab][bb][ca];W[dd];B[ba];W[cc])");
  EXPECT_EQ(Do("import", {file}).json()["examples"], 1);
  std::filesystem::remove_all(run_.base());
  EXPECT_EQ(Do("import --rules=nz --holdout_pct=0", {file}).json()["examples"], 3);

  const test::Outcome analyzed =
      test::Kifumill({"analyze", "--model=built-in", "--num_readouts=2", "--threads=1", "--json",
                      "--output_dir", dir_ / "analyzed", run_.selfplay()});
  EXPECT_EQ(analyzed.json()["games"], 1) << "The suicide must not end the game. " << analyzed.err;
}

}  // namespace
}  // namespace kifumill::cli
