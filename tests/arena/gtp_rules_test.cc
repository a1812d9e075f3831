#include "go/rules.h"
#include "tests/arena/gtp_fixture.h"

namespace kifumill::arena {
namespace {

using testing::HasSubstr;

using GtpRulesTest = GtpEngineTest;

TEST_F(GtpRulesTest, SetsAndGetsRulesAsKataGoDoes) {
  Do("kata-set-rules japanese");
  const std::string json = Ask("kata-get-rules").substr(2);
  EXPECT_EQ(json, R"({"hasButton":false,"ko":"SIMPLE","scoring":"TERRITORY","suicide":false,)"
                  R"("tax":"SEKI","whiteHandicapBonus":"0"})");
  Do("kgs-rules chinese;clear_board");
  EXPECT_EQ(go::ParseRules(Ask("kata-get-rules").substr(2)), go::ParseRules("chinese-kgs"));
  Do("kata-set-rules " + json + ";kata-set-rule ko SITUATIONAL");
  EXPECT_THAT(Ask("printsgf"), HasSubstr("RU[koSITUATIONALscoreTERRITORYtaxSEKIsui0]"));
}

TEST_F(GtpRulesTest, PaysForAHandicapHoweverItComes) {
  for (const char* handicap :
       {"fixed_handicap 3", "set_free_handicap C3 G7 C7", "play b C3;play b G7;play b C7",
        "play b C3;play w pass;play b G7;play w pass;play b C7"}) {
    Do(fmt::format("clear_board;komi 0.5;{};play w E5", handicap));
    for (const auto& [rules, score] :
         {std::pair("chinese", "= W+1.5"), {"aga", "= W+0.5"}, {"new_zealand", "= B+1.5"}}) {
      Do(fmt::format("kgs-rules {}", rules));
      EXPECT_EQ(Ask("final_score"), score) << handicap;
    }
  }
}

TEST_F(GtpRulesTest, StonesThatSetUpAPositionAreNoHandicap) {
  Do("kata-set-rules chinese;komi 0.5;play b C3;play b G7;play w E5;play w E6");
  EXPECT_EQ(Ask("final_score"), "= W+0.5");
}

TEST_F(GtpRulesTest, PaysOnceForTheHandicapOfAFile) {
  Do("kgs-rules chinese;loadsgf " + Sgf("(;SZ[9]RU[Chinese]HA[2]KM[0.5]AB[cc][gg];W[ee])"));
  EXPECT_EQ(Ask("final_score"), "= W+1.5");
  Do("loadsgf " + Sgf(Ask("printsgf").substr(2)));
  EXPECT_EQ(Ask("final_score"), "= W+1.5");
  Do("loadsgf " + Sgf("(;SZ[9]KM[0.5]AB[cc][gg];W[ee])"));
  EXPECT_EQ(Ask("final_score"), "= W+1.5");
  Do("clear_board");
  EXPECT_EQ(Ask("final_score"), "= W+0.5");
}

TEST_F(GtpRulesTest, AGameThatWasPlayedOutHasTheRefereesCount) {
  Start({test::TinyArchitecture(5), 1});
  // The neutral point on C5 was never filled, which between programs makes both groups a seki.
  Do("loadsgf " +
     Sgf("(;SZ[5]RU[Japanese]KM[0]AB[ba:be][cb:ce][ab][ad]AW[da:de][ea][ec][ee];B[];W[])"));
  EXPECT_EQ(Ask("final_score"), "= B+1");
  Do("play b pass;play w pass;play b pass;play w pass");
  EXPECT_EQ(Ask("final_score"), "= 0");
}

TEST_F(GtpRulesTest, TakesASuicideWhereItIsLegalAndThenKeepsSuchRules) {
  Do("play b A1;play w A2;play w B2;play w C1");
  EXPECT_EQ(Ask("play b B1"), "? illegal move");
  Do("kgs-rules new_zealand;play b B1");
  EXPECT_EQ(Stones(), 3);
  EXPECT_EQ(Ask("kata-set-rules aga"), "? move 5, Black B1, is suicide");
  Do("undo;kata-set-rules aga");
}

}  // namespace
}  // namespace kifumill::arena
