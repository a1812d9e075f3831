#include "go/rules.h"

#include "go/features.h"
#include "go/scoring.h"
#include "tests/support/boards.h"
#include "tests/support/testing.h"

namespace kifumill::go {
namespace {

Position Under(std::string_view rules, std::string_view diagram, float komi = 0) {
  return {test::BoardOf(diagram), Color::kBlack, komi, ParseRules(rules)};
}

Legality LegalityOf(const Position& position, std::string_view move) {
  return position.Check(ParseMove(move, position.size()).value());
}

TEST(RuleSets, ReadBackFromEachOfTheirSpellings) {
  for (const std::string& name : RuleSetNames()) {
    const Rules rules = ParseRules(name);
    EXPECT_EQ(Name(rules), name);
    EXPECT_EQ(ParseRules(SpellParts(rules)), rules);
    EXPECT_EQ(ParseRules(FormatRulesJson(rules)), rules);
  }
  EXPECT_EQ(ParseRules("default"), Rules{});
  EXPECT_EQ(ParseRules("New_Zealand"), ParseRules("nz"));
  EXPECT_EQ(Name(ParseRules(R"({"ko": "SIMPLE", "friendlyPassOk": true})")),
            "koSIMPLEscoreAREAtaxNONEsui1");
  for (const char* text : {"", "{}", "house", "koSIMPLEx", "sui2", "scoreTERRITORYbutton1"}) {
    EXPECT_ERROR(ParseRules(text), "give one of default, chinese");
  }
}

TEST(RuleSets, SomeAllowTheSuicideOfTwoStonesButNoneThatOfOne) {
  constexpr std::string_view kDiagram = R"(X . O . .
                                           O O . . .
                                           . . . . .
                                           O . . . .
                                           . O . . .)";
  EXPECT_EQ(LegalityOf(Under("chinese", kDiagram), "B5"), Legality::kSuicide);
  Position position = Under("new-zealand", kDiagram);
  EXPECT_EQ(LegalityOf(position, "A1"), Legality::kSuicide);
  test::PlayAll(position, "B5");
  EXPECT_EQ(position.board().CountStones(Color::kBlack), 0);
  EXPECT_EQ(position.prisoners(), -2);
}

TEST(RuleSets, TheEmptyBoardBeforeASetupIsNoEarlierPosition) {
  Position position(5, 0, ParseRules("tromp-taylor"));
  position.SetBoard(test::BoardOf("." + std::string(24, 'X')));
  EXPECT_EQ(LegalityOf(position, "A5"), Legality::kLegal);
}

// The ko rules as they are worded, on whole boards.
TEST(RuleSets, ForbidJustTheRepetitionsThatTheyName) {
  using Situation = std::pair<std::string, Color>;
  for (const char* name : {"default", "japanese", "aga", "new-zealand", "tromp-taylor"}) {
    const Rules rules = ParseRules(name);
    int long_cycles = 0;
    for (uint64_t seed = 0; seed < 12; ++seed) {
      Random random(seed);
      Position position(5, 0, rules);
      std::vector<Situation> past = {{FormatBoard(position.board()), Color::kBlack}};
      for (int turn = 0; turn < 150; ++turn) {
        for (Point point = 0; point < position.pass(); ++point) {
          const Legality legality = position.Check(point);
          if (legality == Legality::kOccupied || legality == Legality::kSuicide) continue;
          Board board = position.board();
          board.Place(point, position.to_play());
          const Situation next = {FormatBoard(board), Opponent(position.to_play())};
          const bool retakes = past.size() >= 2 && past[past.size() - 2] == next;
          const bool same_stones = std::ranges::count(past, next.first, &Situation::first) > 0;
          const bool repeats = rules.ko == Rules::Ko::kSimple ? retakes
                               : rules.ko == Rules::Ko::kPositional
                                   ? same_stones
                                   : std::ranges::count(past, next) > 0;
          ASSERT_EQ(legality == Legality::kRepeatsPosition, repeats) << name << next.first;
          long_cycles += same_stones && !retakes;
        }
        position.Play(random.Chance(0.1) ? position.pass() : test::RandomMove(position, random));
        past.emplace_back(FormatBoard(position.board()), position.to_play());
      }
    }
    EXPECT_GT(long_cycles, 0) << name;
  }
}

TEST(RuleSets, TerritoryIsEmptyPointsAndPrisoners) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Position position(5, 0.5, ParseRules("koSIMPLEscoreTERRITORYtaxNONEsui1"));
    position.set_ends_by_agreement(true);
    float expected = -0.5F;
    for (int turn = 0; turn < 60; ++turn) {
      const Color mover = position.to_play();
      const Board before = position.board();
      const Move move = random.Chance(0.3) ? position.pass() : test::RandomMove(position, random);
      position.Play(move);
      for (const Color color : {Color::kBlack, Color::kWhite}) {
        const int put_down = color == mover && move != position.pass();
        const int lost = before.CountStones(color) + put_down - position.board().CountStones(color);
        expected -= Sign(color) * static_cast<float>(lost);
      }
    }
    const Ownership owners = AreaOwnership(position.board());
    for (Point point = 0; point < position.pass(); ++point) {
      if (position.board().at(point) == Color::kEmpty && owners[point] != Color::kEmpty) {
        expected += Sign(owners[point]);
      }
    }
    EXPECT_EQ(Score(position), expected) << seed;
  }
}

constexpr std::string_view kDeadStoneOnA3 = R"(. . X O .
                                               X . X O .
                                               O X X O .
                                               . . X O .
                                               . . X O .)";

TEST(RuleSets, TheCleanUpAfterFourPassesCapturesForFree) {
  Position position = Under("japanese", kDeadStoneOnA3);
  const std::vector<Point> dead = {ParseMove("A3", 5).value()};
  EXPECT_EQ(Score(position, dead, {}), 8 + 1 - 5);
  test::PlayAll(position, "pass pass pass");
  EXPECT_FALSE(position.must_capture_dead_stones());
  test::PlayAll(position, "pass A2 pass");
  EXPECT_FALSE(position.game_over());
  test::PlayAll(position, "pass");
  EXPECT_TRUE(position.game_over());
  EXPECT_EQ(Score(position), 8 + 1 - 5);

  position.set_ends_by_agreement(true);
  EXPECT_FALSE(position.game_over());
  EXPECT_EQ(Score(position), 7 + 1 - 5);
}

TEST(RuleSets, TaxEyesInSekiAndGroups) {
  // Black's eye has one point and White's two, and they share C3.
  constexpr std::string_view kSeki = R"(. X X O O
                                        X X X O O
                                        X X . O O
                                        X X O O .
                                        X X O O .)";
  EXPECT_EQ(Score(Under("chinese", kSeki)), 12 - 12);
  EXPECT_EQ(Score(Under("koSIMPLEscoreAREAtaxSEKIsui0", kSeki)), 11 - 10);
  EXPECT_EQ(Score(Under("japanese", kSeki)), 0);
  constexpr std::string_view kTwoGroupsToOne = R"(. X O . O
                                                  X X O O .
                                                  . X O O O
                                                  X O O X X
                                                  O O X X .)";
  const Position position = Under("stone-scoring", kTwoGroupsToOne);
  EXPECT_EQ(Score(position, {}, {}), AreaScore(position.board(), 0) - 2 * 2 + 2);
}

TEST(RuleSets, TheButtonIsWorthHalfAPointAndIsNoPass) {
  Position position(5, 7, ParseRules("aga-button"));
  test::PlayAll(position, "C3 pass pass");
  EXPECT_FALSE(position.game_over());
  test::PlayAll(position, "pass");
  EXPECT_TRUE(position.game_over());
  EXPECT_EQ(Score(position), 25 - 7.5);
}

TEST(RuleSets, ThePlanesTellPrisonersAsKomi) {
  const auto planes = [](const Position& position) {
    return FeatureBytes(position, FeatureSet::kTacticsKomi, Layout::kNhwc);
  };
  Position by_territory = Under("japanese", kDeadStoneOnA3, 6.5);
  by_territory.set_prisoners(3);
  // Black has one stone more on the board, and White has lost three.
  EXPECT_EQ(planes(by_territory), planes(Under("chinese", kDeadStoneOnA3, 6.5F + 1 - 3)));
}

}  // namespace
}  // namespace kifumill::go
