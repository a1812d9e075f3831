#include "arena/gtp/gtp_engine.h"

#include <set>

#include "arena/gtp/line_reader.h"
#include "base/text.h"
#include "tests/arena/gtp_fixture.h"

namespace kifumill::arena {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::MatchesRegex;
using testing::StartsWith;

TEST_F(GtpEngineTest, AnswersTheAdministrativeCommands) {
  EXPECT_EQ(Ask("protocol_version"), "= 2");
  EXPECT_EQ(Ask(" 12\tNAME # a comment\r"), "=12 kifumill");
  EXPECT_THAT(Ask("version"), MatchesRegex("= [0-9.]+"));
  const std::string list = Ask("list_commands").substr(2);
  EXPECT_EQ(Split(list, "\n").size(), 40);
  for (const auto name : Split(list, "\n")) {
    EXPECT_EQ(Ask(fmt::format("known_command {}", name)), "= true");
  }
  EXPECT_EQ(Ask("known_command fly"), "= false");
  written_.clear();
  EXPECT_TRUE(engine_->Execute("  # nothing"));
  EXPECT_FALSE(engine_->Execute("quit"));
  EXPECT_EQ(written_, "= \n\n");
}

TEST_F(GtpEngineTest, RefusesMalformedLinesAndChangesNothing) {
  Do("play b A2;play b B1");
  const std::string board = Ask("showboard");
  for (const char* line : {"fly",
                           "7",
                           "\xff\xfe",
                           "play",
                           "play b",
                           "play red C3",
                           "play b I3",
                           "play b A10",
                           "play b A0",
                           "play w A2",
                           "play w A1",
                           "genmove",
                           "boardsize 19",
                           "boardsize 9 13",
                           "komi 6 5",
                           "play b C3 D4",
                           "undo 2",
                           "kgs-rules house",
                           "kata-set-rules",
                           "kata-set-rules {}",
                           "kata-set-rules {\"ko\":\"NEVER\"}",
                           "kata-set-rule tax",
                           "kata-set-param maxVisits 0",
                           "kata-set-param colour 1",
                           "kata-time_settings fischer 1",
                           "kgs-time_settings byoyomi 1",
                           "lz-analyze avoid b A1",
                           "kata-analyze ownership maybe",
                           "boardsize 99999999999",
                           "komi nan",
                           "komi 1e999",
                           "time_settings 1 2",
                           "time_left b 1 -1",
                           "fixed_handicap 2",
                           "loadsgf",
                           "lz-analyze b soon"}) {
    EXPECT_THAT(Ask(line), StartsWith("?")) << line;
  }
  EXPECT_THAT(Ask("3 name " + std::string(kMaxGtpLineBytes, 'x')), StartsWith("?3 the line is"));
  EXPECT_EQ(Ask("showboard"), board);
}

TEST_F(GtpEngineTest, PlaysScoresAndUndoes) {
  EXPECT_EQ(Ask("undo"), "? cannot undo");
  Do("boardsize 9;komi 0.5;play W a1;play black A2");
  const std::string before = Ask("showboard");
  Do("play b B1");
  EXPECT_EQ(Ask("final_score"), "= B+80.5");
  Do("undo");
  EXPECT_EQ(Ask("showboard"), before);
  EXPECT_THAT(Ask("genmove w"), MatchesRegex("= [A-HJ][1-9]"));
  EXPECT_EQ(Stones(), 3);
  Do("clear_board");
  EXPECT_EQ(Ask("final_score"), "= W+0.5");
}

TEST_F(GtpEngineTest, RefusesMovesBeyondItsLimit) {
  for (int i = 0; i < 10'000; ++i) engine_->Execute(i % 2 == 0 ? "play b pass" : "play w pass");
  for (const char* line : {"play b A1", "genmove b", "lz-genmove_analyze b"}) {
    EXPECT_EQ(Ask(line), "? the game is over the limit of 10000 moves");
  }
}

TEST_F(GtpEngineTest, PlacesHandicap) {
  for (const char* line :
       {"fixed_handicap 1", "fixed_handicap 10", "place_free_handicap 81", "set_free_handicap A1",
        "set_free_handicap A1 A1", "set_free_handicap A1 pass"}) {
    EXPECT_THAT(Ask(line), StartsWith("?")) << line;
  }
  EXPECT_EQ(Ask("fixed_handicap 5"), "= C3 G7 C7 G3 E5");
  EXPECT_EQ(Ask("undo"), "? cannot undo");
  for (const int stones : {12, 80}) {
    Do(fmt::format("clear_board;place_free_handicap {}", stones));
    EXPECT_EQ(Stones(), stones);
  }
  Do("clear_board;set_free_handicap A1 B2 J9;komi 0.5");
  EXPECT_EQ(Stones(), 3);
  EXPECT_TRUE(WhiteIsToPlay());
}

TEST_F(GtpEngineTest, LoadsSgf) {
  const std::string game = Sgf("(;SZ[9]KM[3];AB[aa][bb]W[cc];B[dd];W[ee])");
  Do("loadsgf " + game);
  EXPECT_EQ(Stones(), 5);
  EXPECT_EQ(Ask("final_score"), "= W+2");
  Do("loadsgf " + game + " 2");
  EXPECT_EQ(Stones(), 3);
  Do("undo");
  EXPECT_EQ(Stones(), 2);
  EXPECT_TRUE(WhiteIsToPlay());

  for (const char* text : {"(;SZ[19])", "(;SZ[9];B[aa];W[aa])", "(;SZ[9"}) {
    EXPECT_THAT(Ask("loadsgf " + Sgf(text)), StartsWith("? cannot load file"));
  }
  EXPECT_THAT(Ask("loadsgf " + dir_.path().string()), EndsWith("is not a file"));
  EXPECT_EQ(Stones(), 3);
}

TEST_F(GtpEngineTest, AGameWithoutKomiKeepsTheKomiThatWasSet) {
  Do("komi 5.5;loadsgf " + Sgf("(;SZ[9];B[ee];W[cc])"));
  EXPECT_EQ(Ask("final_score"), "= W+5.5");
}

TEST_F(GtpEngineTest, AnalyzesUntilTheNextCommand) {
  polls_ = 1;
  EXPECT_THAT(Ask("5 lz-analyze b interval 50"),
              ContainsRegex("^=5\ninfo move [A-J][1-9] visits [0-9]+ winrate [0-9]+ prior [0-9]+ "
                            "lcb [0-9]+ order 0 pv [A-J]"));
  EXPECT_EQ(Stones(), 0);
  EXPECT_THAT(Ask("lz-genmove_analyze w 50"), ContainsRegex("\nplay [A-J][1-9]$"));
  EXPECT_EQ(Stones(), 1);
}

TEST_F(GtpEngineTest, UnderATimeLimitTheClockEndsTheSearch) {
  Start({test::TinyArchitecture(9), 1}, 1);
  Do("time_settings 600 0 0;time_left b 0.2 1");
  const Stopwatch clock;
  Do("genmove b");
  EXPECT_GE(clock.seconds(), 0.05);
}

TEST_F(GtpEngineTest, CapturesDeadStonesBeforePassingWhenTheCountNeedsIt) {
  Start(test::PassingNetwork(), 1);
  // Black is alive with the whole board, but the stone on C3 makes its row neutral.
  const std::string load = "loadsgf " + Sgf("(;SZ[5]AB[ab:eb][ad:ed][ba][da][be][de]AW[cc])");
  const auto score_after = [&](const std::string& komi, const std::string& command) {
    Do(load + ";komi " + komi);
    for (int turn = 0; turn < 10 && Ask(command) != "= pass"; ++turn) Do("play w pass");
    return Ask("final_score") + Ask("final_status_list dead");
  };
  EXPECT_EQ(score_after("0.5", "genmove b"), "= B+24.5= C3");
  EXPECT_EQ(score_after("0.5", "kgs-genmove_cleanup b"), "= B+24.5=");
  EXPECT_THAT(score_after("23.5", "genmove b"), "= B+1.5=");
}

TEST_F(GtpEngineTest, StonesInSekiAreNotDead) {
  Start(test::PassingNetwork(), 1);
  // Each has one eye in a corner, and they share the liberty on C3.
  Do("loadsgf " + Sgf("(;SZ[5]AB[ab:ae][ba:be][ca:cb]AW[da:de][ea:ed][cd:ce])"));
  EXPECT_EQ(Ask("final_status_list dead"), "=");
  EXPECT_EQ(Ask("final_status_list alive"), "=");
  EXPECT_THAT(Ask("final_status_list seki"), MatchesRegex("= B5 C5 [^\n]*\nD5 E5 [^\n]*"));
  EXPECT_THAT(Ask("final_status_list unknown"), StartsWith("?"));
}

TEST_F(GtpEngineTest, DoesNotPassIntoALossWhileTheGameIsOpen) {
  net::Network undecided = test::PassingNetwork();
  test::SetVariable(undecided, "dense_2/kernel", {0});
  Start(std::move(undecided), 1);
  EXPECT_NE(Ask("genmove b"), "= pass");
  Do("komi -30");
  EXPECT_EQ(Ask("genmove b"), "= pass");
}

TEST_F(GtpEngineTest, LoadsAndPrintsSgfUnderAnyName) {
  const Path file = dir_ / "my  game 2";
  Do("fixed_handicap 2;play w E5;play b pass;komi 0.5;printsgf " + file.string());
  EXPECT_EQ(Ask("printsgf"), "= " + std::string(Trim(test::Read(file))));
  const std::string board = Ask("showboard");
  for (const std::string& name : {file.string(), '"' + file.string() + '"'}) {
    Do("clear_board;loadsgf " + name);
    EXPECT_EQ(Ask("showboard"), board);
    Do("loadsgf " + name + " 1");
    EXPECT_EQ(Stones(), 2);
  }
  Do("loadsgf " + Sgf("(;SZ[9]C[two\n\n\nparagraphs];B[aa])"));
  EXPECT_THAT(Ask("printsgf -"), EndsWith("B[aa])"));
}

TEST_F(GtpEngineTest, RegGenmovePlaysNothing) {
  EXPECT_THAT(Ask("reg_genmove b"), MatchesRegex("= [A-HJ][1-9]"));
  EXPECT_EQ(Stones(), 0);
}

TEST_F(GtpEngineTest, AMoveWithAnalysisAlwaysShowsSome) {
  EXPECT_THAT(Ask("lz-genmove_analyze b 100000"), MatchesRegex("=\ninfo move [^\n]*\nplay .*"));
  const std::string reply = Ask("kata-genmove_analyze w 100000 ownership true minmoves 9");
  EXPECT_THAT(reply, ContainsRegex("winrate 0\\.[0-9]+ scoreMean -?[0-9.]+ .* order 8 pv"));
  const std::string owners = reply.substr(reply.find("ownership "));
  EXPECT_EQ(Split(owners, " \n").size(), 1 + 81 + 2);
}

TEST_F(GtpEngineTest, AvoidAndAllowBindOneSearchOnly) {
  EXPECT_THAT(Ask("lz-genmove_analyze allow b A1,pass 1 avoid b pass 1 b interval 9"),
              EndsWith("\nplay A1"));
  EXPECT_THAT(
      Ask("lz-genmove_analyze w allow w B7 1 allow w C7 1 allow b J9 2 minmoves 5"),
      MatchesRegex("=\n(info move [BC]7 [^v]*visits [^v]* pv [BC]7( J9[^i]*)? ?){2}\nplay [BC]7"));
  EXPECT_THAT(Ask("lz-genmove_analyze b minmoves 20"), ContainsRegex("order 19 "));
}

TEST_F(GtpEngineTest, APoolingModelTakesAnyBoard) {
  StartTrained();
  Do("boardsize 13;play b N13;genmove w");
  EXPECT_EQ(Stones(), 2);
  Do("loadsgf " + Sgf("(;SZ[7];B[dd])"));
  EXPECT_THAT(Ask("genmove w"), MatchesRegex("= [B-F][2-6]"));
  EXPECT_EQ(Ask("boardsize 4"), "? unacceptable size");
}

// Black has the five columns on the left, where C5 is dead.
constexpr const char* kClosed = "SZ[9]AB[ea:ei][ba:bi][ac][af]AW[fa:fi][ha:hi][ic][if][ce]";

TEST_F(GtpEngineTest, ScoresAFinishedGameWhoseRecordHasNoPasses) {
  StartTrained();
  Do("loadsgf " + Sgf(fmt::format("(;{}KM[7.5])", kClosed)));
  EXPECT_EQ(Ask("final_score") + Ask("final_status_list dead"), "= B+1.5= C5");
}

TEST_F(GtpEngineTest, AgainstPeopleItPassesOnceTheBordersAreClosed) {
  StartTrained({.bot = {.readouts = 16, .resign_threshold = 1}});
  Do("loadsgf " + Sgf(fmt::format("(;{}KM[7.5])", kClosed)));
  EXPECT_NE(Ask("reg_genmove b"), "= pass");
  Do("kgs-rules chinese");
  EXPECT_EQ(Ask("reg_genmove b"), "= pass");
  EXPECT_EQ(Ask("reg_genmove w"), "= pass");
  Do("loadsgf " + Sgf(fmt::format("(;{}KM[0.5];AE[ea]AB[da])", kClosed)));
  EXPECT_EQ(Ask("reg_genmove b"), "= E9");
  // This network knows only komi 7.5, at which that point decides the game, and its search is
  // heard.
  Do("play w pass");
  EXPECT_EQ(Ask("reg_genmove b"), "= E9");
  Start(test::BuiltInModel(), {.bot = {.readouts = 16}, .against_people = true});
  Do("loadsgf " + Sgf(fmt::format("(;{}KM[0.5];AE[ea]AB[da];W[])", kClosed)));
  EXPECT_EQ(Ask("genmove b"), "= pass");
  Do("clear_board;play b pass");
  EXPECT_NE(Ask("genmove w"), "= pass");
}

TEST_F(GtpEngineTest, ASymmetricNetworkVariesItsOpeningsByMoreThanMirrorImages) {
  Start(test::BuiltInModel(), {.bot = {.readouts = 64}});
  std::set<std::vector<int>> openings;
  for (int game = 0; game < 8; ++game) {
    Do("clear_board");
    std::vector<int> distances_from_centre;
    for (int turn = 0; turn < 10; ++turn) {
      const std::string reply = Ask(turn % 2 == 0 ? "genmove b" : "genmove w");
      const go::Move move = go::ParseMove(reply.substr(2), 9).value();
      const int x = move % 9 - 4;
      const int y = move / 9 - 4;
      distances_from_centre.push_back(x * x + y * y);
    }
    openings.insert(distances_from_centre);
  }
  EXPECT_GE(openings.size(), 3);
}

TEST(Bot, VariesAHandicapGameWithoutGivingPointsAway) {
  Bot bot(*test::BuiltInModel(), {.readouts = 64}, /*seed=*/1);
  go::Position position(9, /*komi=*/-40);
  position.Play(go::ParseMove("E5", 9).value());
  bot.SetPosition(position);
  for (int turn = 0; turn < 8; ++turn) {
    bot.Think(64);
    const std::vector<mcts::MoveStatistics> moves = bot.search().Statistics(go::kMaxMoves);
    for (int draw = 0; draw < 100; ++draw) {
      const auto drawn =
          std::ranges::find(moves, bot.Varied(moves[0].move), &mcts::MoveStatistics::move);
      ASSERT_GE(drawn->score.value(), moves[0].score.value() - 1);
    }
    bot.Play(moves[0].move);
  }
}

TEST_F(GtpEngineTest, AgainstPeopleAHandicapIsNoReasonToResign) {
  StartTrained({.bot = {.readouts = 16}, .against_people = true});
  Do("fixed_handicap 9");
  EXPECT_THAT(Ask("genmove w"), MatchesRegex("= [A-HJ][1-9]"));
}

TEST_F(GtpEngineTest, TakesKataGosLimitsOnASearch) {
  Do("kata-time_settings fischer-capped 600 10 900 -1;kata-set-param maxVisits 7");
  EXPECT_EQ(Ask("kata-get-param maxVisits"), "= 7");
  EXPECT_THAT(Ask("kata-genmove_analyze b rootInfo true noResultValue true"),
              ContainsRegex("rootInfo visits 7 "));
  Do("kata-time_settings none;kata-set-param maxVisits 1e9;kata-set-param maxTime 0.05");
  const Stopwatch clock;
  Do("genmove w");
  EXPECT_GE(clock.seconds(), 0.05);
}

TEST_F(GtpEngineTest, ALongGameIsNotCountedAsItStands) {
  StartTrained({.bot = {.readouts = 32}});
  Do("loadsgf " + Sgf("(;SZ[9]KM[7.5]AB[ga:gi][ba:bi][ac][af]AW[ha:hi][ic][if][ce])"));
  // C5 spoils Black's area, so a count of the stones would lose.
  for (int i = 0; i < 200; ++i) engine_->Execute(i % 2 == 0 ? "play b pass" : "play w pass");
  Do("play w E1");
  EXPECT_THAT(Ask("genmove b"), MatchesRegex("= [A-HJ][1-9]"));
}

TEST_F(GtpEngineTest, PondersOnlyAfterItsOwnMove) {
  Start(model_, {.bot = {.readouts = 4, .resign_threshold = 1}, .ponder = true});
  polls_ = 1;
  Do("play b E5;name");
  EXPECT_EQ(polls_, 1);
  Do("genmove w");
  EXPECT_EQ(polls_, 20);
}

TEST_F(GtpEngineTest, AnswersToAnotherNameIfTold) {
  Start(model_, {.name = "KataGo", .version = "0.17"});
  EXPECT_EQ(Ask("name") + Ask("version"), "= KataGo= 0.17");
}

TEST(GameClock, TakesPeriodsLeftForOneMoveEach) {
  GameClock clock = GameClock::WithPeriodForEachMove(0, 10);
  clock.Set(10, 5);
  EXPECT_NEAR(clock.Budget(go::Position(9)).value(), 8.8, 1e-9);
}

TEST(GameClock, SharesOutMainTimeAndPeriods) {
  const go::Position start(9);
  EXPECT_EQ(GameClock().Budget(start), std::nullopt);
  EXPECT_EQ(GameClock(0, 1, 0).Budget(start), std::nullopt);
  EXPECT_NEAR(GameClock(400, 0, 0).Budget(start).value(), 400.0 / 40 * 0.9 - 0.2, 1e-9);
  GameClock clock(1, 20, 2);
  clock.Spend(1);
  EXPECT_NEAR(clock.Budget(start).value(), 8.8, 1e-9);
  clock.Spend(15);
  EXPECT_NEAR(clock.Budget(start).value(), 4.3, 1e-9);
  clock.Spend(1);
  EXPECT_NEAR(clock.Budget(start).value(), 8.8, 1e-9);
}

TEST(GameClock, SpendsAnIncrementOnlyOnceItHasIt) {
  const go::Position start(9);
  GameClock clock = GameClock::WithIncrement(1, 30, 40);
  EXPECT_LT(clock.Budget(start).value(), 0.5);
  for (int move = 0; move < 3; ++move) clock.Spend(0.1);
  EXPECT_NEAR(clock.Budget(start).value(), 40.0 / 2 * 0.9 - 0.2, 1e-9);
  clock.Restart();
  EXPECT_LT(clock.Budget(start).value(), 0.5);
  EXPECT_LT(GameClock::WithIncrement(600, 30, 900, 2).Budget(start).value(), 2);
}

TEST(GameClock, NeverRunsOutInSuddenDeath) {
  GameClock clock(10, 0, 0);
  double spent = 0;
  for (int move = 0; move < 200; ++move) {
    const double budget = clock.Budget(go::Position(5)).value();
    clock.Spend(budget);
    spent += budget;
  }
  EXPECT_THAT(spent, testing::AllOf(testing::Gt(5), testing::Lt(10)));
}

}  // namespace
}  // namespace kifumill::arena
