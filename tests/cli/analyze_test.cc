#include <set>

#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

using AnalyzeCommandTest = TinyRunTest;

TEST_F(AnalyzeCommandTest, RelabelsARunsGamesForTraining) {
  Do("bootstrap --board_size=5 --trunk_layers=1 --conv_width=8 --komi=2.5 --seed=1");
  Do("selfplay --num_games=3 --num_readouts=2 --holdout_pct=0");
  const Words output = {"--output_dir", dir_ / "out", run_.selfplay()};
  const test::Outcome first = Do("analyze --num_readouts=3", output);
  EXPECT_EQ(first.json()["games"], 3);
  EXPECT_EQ(first.json()["positions"], ExamplesIn(run_.selfplay()).size());
  EXPECT_EQ(ExamplesIn(dir_ / "out").at(0).provenance->komi, 2.5);
  ExpectRefusal("analyze", "with --num_readouts=3; give that", output);
  ExpectRefusal("analyze --num_readouts=3 --policy_temperature=1", "--policy_temperature=1.3;",
                output);
  ExpectRefusal("analyze --num_readouts=3 --c_puct_init=1", "with --c_puct_init=0.6;", output);

  const test::Outcome trained =
      test::Kifumill({"train", "--board_size=5", "--trunk_layers=1", "--conv_width=8", "--steps=1",
                      "--batch_size=4", "--save", dir_ / "fitted", dir_ / "out"});
  EXPECT_EQ(trained.status, 0) << trained.err;
}

TEST_F(AnalyzeCommandTest, AFolderOfTheFirstVersionCarriesOn) {
  test::Write(dir_ / "a.sgf", "(;SZ[7];B[dd])");
  const Words words = {"--model=built-in", "--output_dir", dir_ / "out", dir_ / "a.sgf"};
  Do("analyze --num_readouts=2", words);
  const Path file = dir_ / "out/analysis.json";
  nlohmann::json first = nlohmann::json::parse(R"({"version": 1, "model": "built-in",
      "board_size": 9, "search": "puct", "num_readouts": 2, "td_lambda": "0", "komi": 7.5,
      "input_features": "tactics_komi", "input_layout": "nhwc"})");
  first["weights"] = nlohmann::json::parse(test::Read(file))["weights"];
  test::Write(file, first.dump());
  EXPECT_EQ(Do("analyze --num_readouts=2", words).json()["games_there_already"], 1);
  ExpectRefusal("analyze --num_readouts=2 --td_lambda=1", "with --td_lambda=0;", words);
  ExpectRefusal("analyze --num_readouts=2 --rules=aga", "with --rules=default;", words);
}

TEST_F(AnalyzeCommandTest, AModelForEveryBoardTakesThemTogether) {
  test::Write(dir_ / "a.sgf", "(;SZ[7];B[dd])(;SZ[13];B[dd];W[kk])(;SZ[9];B[ee])");
  const test::Outcome outcome = Do("analyze --model=built-in --num_readouts=2 --strict",
                                   {"--output_dir", dir_ / "out", dir_ / "a.sgf"});
  EXPECT_EQ(outcome.json()["games"], 3);
  std::multiset<size_t> moves;
  for (const auto& example : ExamplesIn(dir_ / "out")) moves.insert(example.pi.size());
  EXPECT_EQ(moves, (std::multiset<size_t>{50, 82, 170, 170}));
}

TEST_F(AnalyzeCommandTest, AModelForOneBoardNeedsTheFlagForAnother) {
  test::Write(dir_ / "a.sgf", "(;SZ[7];B[dd])");
  const Path model = test::SourceFile("pretrained/9x9.minigo");
  Words words = {"analyze", "--model", model, "--output_dir", dir_ / "out", dir_ / "a.sgf"};
  const test::Outcome skipped = test::Kifumill(words);
  EXPECT_EQ(skipped.status, 1);
  EXPECT_THAT(skipped.err, testing::HasSubstr("a.sgf: game 1: its board is 7x7, not 9x9; see"));
  words.insert(words.end(), {"--board_size=7", "--num_readouts=2"});
  EXPECT_EQ(test::Kifumill(words).status, 0);
}

}  // namespace
}  // namespace kifumill::cli
