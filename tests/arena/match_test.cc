#include "arena/match.h"

#include <set>

#include "go/sgf/reader.h"
#include "tests/support/tiny_network.h"

namespace kifumill::arena {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

TEST(Elo, AgreesWithWorkedExamples) {
  // Wilson's interval for 75 of 100 is 0.65696 to 0.82455.
  const EloEstimate ahead = EstimateElo(70, 20, 10);
  EXPECT_NEAR(ahead.elo, 190.85, 0.01);
  EXPECT_NEAR(ahead.low, 112.9, 0.1);
  EXPECT_NEAR(ahead.high, 268.8, 0.1);
  EXPECT_NEAR(EstimateElo(20, 70, 10).high, -ahead.low, 1e-9);
  // 9.5 of 10; the lower end is 10 / (10 + 1.96²).
  const EloEstimate sweep = EstimateElo(10, 0, 0);
  EXPECT_NEAR(sweep.elo, 511.5, 0.1);
  EXPECT_NEAR(sweep.low, 166.2, 0.1);
  EXPECT_NEAR(sweep.high, 2400, 0.1);
  EXPECT_EQ(EstimateElo(0, 0, 0).elo, 0);
}

TEST(SplitCommand, KnowsQuotesAndRunsNothing) {
  EXPECT_THAT(SplitCommand("engine 'a b' --c"), testing::ElementsAre("engine", "a b", "--c"));
  EXPECT_ERROR(SplitCommand("engine | filter"), "not a plain command");
  EXPECT_ERROR(SplitCommand("engine $(true)"), "not a plain command");
  EXPECT_ERROR(SplitCommand(""), "empty");
}

class MatchTest : public testing::Test {
 protected:
  // Accepts every command, and runs `on_genmove` for a move.
  static Entrant Scripted(const std::string& on_genmove, Seconds timeout = Seconds(60)) {
    const std::string script =
        "say() { printf '%s\\n\\n' \"$1\"; }; while read -r word rest; do "
        "case $word in genmove) " +
        on_genmove + ";; *) say =;; esac; done";
    return {"script", EngineCommand{{"sh", "-c", script}, timeout}};
  }

  test::TempDir dir_;
  Entrant model_ = {"model", test::Compiled({test::TinyArchitecture(), 1})};
  MatchOptions options_ = {.player = model_,
                           .opponent = {"other", model_.source},
                           .bot = {.readouts = 2, .resign_threshold = 1},
                           .board_size = 5,
                           .games = 6,
                           .seed = 1,
                           .sgf_dir = dir_.path()};
};

TEST_F(MatchTest, ColoursAlternateAndOpeningsVary) {
  options_.komi = 30;
  options_.threads = 2;
  const MatchResult result = PlayMatch(options_);
  EXPECT_EQ(result.wins, 3);
  EXPECT_EQ(result.losses, 3);
  EXPECT_EQ(result.distinct, 6);
  std::map<std::pair<go::Move, go::Move>, std::set<std::string>> black_by_opening;
  for (const Path& file : test::FilesUnder(dir_.path())) {
    const go::GameRecord game = go::ReadSgfFile(file);
    EXPECT_THAT(game.result, testing::StartsWith("W+"));
    const auto moves = game.nodes.begin() + !game.nodes[0].move;
    black_by_opening[{moves[0].move->move, moves[1].move->move}].insert(game.black);
  }
  EXPECT_THAT(black_by_opening, SizeIs(3));
  EXPECT_THAT(black_by_opening, Each(testing::Pair(testing::_, SizeIs(2))));
}

TEST_F(MatchTest, CountsDrawsResignationsAndRepeatedGames) {
  options_.opening_moves = 0;
  options_.komi = 0;
  options_.player = options_.opponent = Scripted("say '= PASS'");
  const MatchResult drawn = PlayMatch(options_);
  EXPECT_EQ(drawn.draws, 6);
  EXPECT_EQ(drawn.distinct, 2);
  options_.opponent = Scripted("say '= resign'");
  EXPECT_EQ(PlayMatch(options_).wins, 6);
}

TEST_F(MatchTest, ABrokenEngineLosesNothingAndIsNamed) {
  for (const auto& [engine, fault] : std::vector<std::pair<Entrant, std::string>>{
           {Scripted("exit 1"), "script died before it answered \"genmove"},
           {Scripted("sleep 600", Seconds(0.1)), "script hung"},
           {Scripted("yes chatter 2>&-", Seconds(0.1)), "script hung"},
           {Scripted("say '= Z99'"), "script played an illegal move: \"Z99\""},
           {Scripted("say '= C3'"), "script played an illegal move: C3"},
           {Scripted("say '? tired'"), "tired"},
           {{"absent", EngineCommand{{dir_ / "absent"}}}, "No such file"}}) {
    options_.opponent = engine;
    const MatchResult result = PlayMatch(options_);
    EXPECT_EQ(result.games(), 0);
    EXPECT_THAT(result.failures, testing::AllOf(SizeIs(3), Each(HasSubstr(fault))));
  }
  EXPECT_EQ(go::ReadSgfFile(test::FilesUnder(dir_.path())[0]).result, "Void");
}

TEST_F(MatchTest, AnEngineIsStartedAgainAfterAFailure) {
  options_.opponent = Scripted("[ \"$rest\" = W ] && exit; say '= resign'");
  const MatchResult result = PlayMatch(options_);
  EXPECT_EQ(result.wins, 3);
  EXPECT_THAT(result.failures, SizeIs(3));
}

TEST_F(MatchTest, RefusesAModelForAnotherBoard) {
  options_.board_size = 9;
  EXPECT_ERROR(PlayMatch(options_), "model is for board size 5");
}

}  // namespace
}  // namespace kifumill::arena
