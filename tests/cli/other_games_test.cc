// Games other than Go, through all the commands.

#include "game/checked_position.h"
#include "games/catalog.h"
#include "net/model_file.h"
#include "tests/cli/tiny_run.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

class OtherGamesTest : public TinyRunTest {
 protected:
  std::string Gtp(std::string_view commands) const {
    return test::Kifumill({"gtp", "--base_dir", run_.base(), "--num_readouts=50", "--threads=1"},
                          commands)
        .out;
  }
};

// Replays each game that began at the start, and returns their number.
int CheckLabels(const game::Game& game, const std::vector<preprocessing::Example>& examples) {
  int games = 0;
  game::CheckedPosition position(game);
  for (const preprocessing::Example& example : examples) {
    const preprocessing::Provenance& from = example.provenance.value();
    EXPECT_EQ(from.game_name, game.name());
    EXPECT_FALSE(from.komi);
    if (from.moves_before) continue;
    if (from.move_number == 0) position = game::CheckedPosition(game);
    EXPECT_EQ(example.x, FeatureBytes(position, game::FeatureSet::kOwn, game::Layout::kNhwc));
    for (game::Move move = 0; move < game.moves(); ++move) {
      EXPECT_TRUE(example.pi.at(move) == 0 || IsLegal(position, move));
    }
    position.Play(static_cast<game::Move>(example.c.value()));
    EXPECT_EQ(position.game_over(), from.move_number + 1 == from.game_length);
    if (!position.game_over()) continue;
    EXPECT_EQ(position.result(), (game::Result{example.outcome, from.score}));
    EXPECT_EQ(position.Owners(), example.ownership);
    ++games;
  }
  return games;
}

TEST_F(OtherGamesTest, EachIsLearntWithTrueLabelsAndEveryRoleTakesItFromTheRun) {
  for (const auto& [name, size] :
       {std::pair("connect_four", 5), {"othello", 4}, {"gomoku", 9}, {"hex", 5}}) {
    SCOPED_TRACE(name);
    run_ = store::RunDirectory(dir_ / name);
    Learn(fmt::format(
        "--game={} --board_size={} --rating_share=0 --sgf_pct=1 --graph_regularizer=0.1", name,
        size));
    EXPECT_EQ(Stored()["recipe"], "general");
    Do("selfplay --num_games=6 --random_start_pct=0 --fork_pct=0 --holdout_pct=0 --threads=1");
    EXPECT_GE(CheckLabels(games::Find(name, size), ExamplesIn(run_.selfplay())), 6);
    Do("gather --strict");
    EXPECT_EQ(Do("train --steps=2 --train_ratio=0 --threads=1").json()["skipped"], 0);
    EXPECT_EQ(Do("validate", {run_.chunks()}).json()["examples"],
              ExamplesIn(run_.selfplay()).size());
    EXPECT_EQ(
        Do("match --num_games=2 --num_readouts=2", {"--opponent", Models()[0]}).json()["games"], 2);
    EXPECT_EQ(test::Kifumill({"inspect", "--json", run_.base()}).json()["agrees"], true);
    EXPECT_EQ(test::Kifumill({"inspect", "--json", Models().back()}).json()["game"], name);
    EXPECT_EQ(test::Kifumill({"inspect", "--json", "--example=1", run_.chunks()}).json()["game"],
              name);
  }
}

TEST_F(OtherGamesTest, ItsFilesAloneTellTheGame) {
  Do("bootstrap --game=Connect-Four --conv_width=4 --num_readouts=2");
  const Path model = Models()[0];
  EXPECT_FALSE(net::LoadModel(model).komi);
  run_ = store::RunDirectory(dir_ / "without_manifest");
  for (int pass = 0; pass < 2; ++pass) {
    Do("selfplay --num_games=3 --num_readouts=2 --holdout_pct=0", {"--model", model});
    Do("gather --strict");
  }
  EXPECT_EQ(ExamplesIn(run_.chunks()).size(), ExamplesIn(run_.selfplay()).size());
  EXPECT_EQ(test::Kifumill(
                {"train", "--steps=1", "--trunk_layers=1", "--save", dir_ / "net", run_.chunks()})
                .status,
            0);
  EXPECT_THAT(test::Kifumill({"inspect", dir_ / "net"}).out, HasSubstr("connect_four, 7x6"));

  run_ = store::RunDirectory(dir_ / "from_model");
  Do("bootstrap", {"--from_model", model});
  EXPECT_EQ(Stored()["game"], "connect_four");
  EXPECT_EQ(Stored()["recipe"], "general");
}

TEST_F(OtherGamesTest, AMixOfGamesIsRefused) {
  ExpectRefusal("run --game=chess", "none of go, connect_four");
  ExpectRefusal("run --game=othello --board_size=7", "only of 4, 6, 8, 10");
  ExpectRefusal("run --game=othello --komi=3", "--komi is only for Go");
  ExpectRefusal("run --game=othello --from_model=built-in", "--game does not fit");
  ExpectRefusal("run --game=mine.py:Mine", "python -m kifumill");
  ExpectRefusal("run --board_size=4", "from 5 to 19");

  // This board has as many points and moves as Go's.
  Do("bootstrap --game=hex --board_size=9 --conv_width=4");
  ExpectRefusal("run --game=go", "does not fit this run, which has hex");
  ExpectRefusal("selfplay --model=built-in", "but this run has hex, 9x9");
  ExpectRefusal("match --opponent=built-in", "plays go, and the games are of hex");
  EXPECT_THAT(test::Kifumill({"gtp", "--base_dir", run_.base(), "--game=othello"}).err,
              HasSubstr("which plays hex"));
  EXPECT_THAT(test::Kifumill({"query", "--base_dir", run_.base()}).err, HasSubstr("only for Go"));
  ExpectRefusal("analyze --output_dir=unused", "only for Go",
                {test::SourceFile("openings/9x9.sgf")});
  ExpectRefusal("import", "only for Go", {test::SourceFile("openings/9x9.sgf")});

  const Path stray = run_.selfplay() / "000000-stray";
  ASSERT_EQ(test::Kifumill({"selfplay", "--model=built-in", "--num_games=1", "--num_readouts=1",
                            "--holdout_pct=0", "--sgf_dir=", "--output_dir", stray})
                .status,
            0);
  EXPECT_THAT(Try("gather").err, HasSubstr("but the run is hex, 9x9"));
  EXPECT_THAT(Try("validate", {stray}).err, HasSubstr("the network takes hex"));
}

TEST_F(OtherGamesTest, GtpPlaysByColumnsAndKeepsToTheTurn) {
  Do("bootstrap --game=connect_four --conv_width=4");
  EXPECT_EQ(Gtp("play b 4\nplay b 4\nplay w 8\nplay w 1\nplay b 4\nplay w 1\nplay b 4\nplay w 2\n"
                "genmove b\nfinal_score\ngenmove w\nundo\nlegal_moves\nboardsize 9\n"),
            "= \n\n? it is White's turn\n\n? syntax error: expected a move such as 1\n\n"
            "= \n\n= \n\n= \n\n= \n\n= \n\n= 4\n\n= B+\n\n? the game is over\n\n= \n\n"
            "= 1 2 3 4 5 6 7\n\n? unacceptable size\n\n");
}

TEST_F(OtherGamesTest, GtpTakesASkippedTurnAsAPass) {
  Do("bootstrap --game=othello --conv_width=4");
  EXPECT_THAT(Gtp("play b d3\nplay w c3\nplay b b3\nplay w b2\nplay b f5\nplay w a3\nplay b a1\n"
                  "play w c1\ngenmove b\nplay b PASS\nplay b e3\nplay w e3\n"),
              testing::EndsWith("= pass\n\n= \n\n? illegal move\n\n= \n\n"));
}

}  // namespace
}  // namespace kifumill::cli
