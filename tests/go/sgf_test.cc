#include "go/replay.h"
#include "go/sgf/komi.h"
#include "go/sgf/reader.h"
#include "go/sgf/splitter.h"
#include "go/sgf/text.h"
#include "go/sgf/values.h"
#include "go/sgf/writer.h"
#include "tests/support/boards.h"
#include "tests/support/property.h"

namespace kifumill::go {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

GameRecord FirstGame(std::string_view sgf) { return SgfReader(sgf).Next(); }

// For each game its moves, such as "B E5 W pass ", or the error that it gives.
std::vector<std::string> MainLines(std::string_view sgf, const SgfOptions& options = {}) {
  std::vector<std::string> games;
  for (SgfReader reader(sgf, options); !reader.done();) {
    std::string& line = games.emplace_back();
    try {
      Replay(reader.Next(), kAllMoves, [&](const Position& position, Move move) {
        line += fmt::format("{} {} ", ColorName(position.to_play())[0],
                            FormatMove(move, position.size()));
      });
    } catch (const Error& error) {
      line = error.what();
    }
  }
  return games;
}

std::string Repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(SgfReader, TakesEverySpellingOfOneGame) {
  for (const char* sgf : {
           "(;GM[1]SZ[9];B[ee];W[];B[ab])",
           "\xef\xbb\xbf(;SZ[9];B[ee];W[tt];B[ab])",
           "Final (2 of 3)\r\n\r\n( ;SZ [ 9:9 ]\r;B[e\ne]\r\n;W[pass] ;B[ab]\n)\nThe end\x1a",
           "(;SiZe[9];Black[ee];White[];Black[ab])",
           "(see note) (\nEV[cup]SZ[9]\n;B[ee];W[];B[ab])",
           "(;Sz[9];b[EE];w[];b[AB])",
           "(;SZ[9];B[ee](;W[](;B[ab])(;B[cc]))(;W[dd];B[zz]))",
           R"((;SZ[9]C[(;GM[1\] CA[x\] \\];;B[ee];N[no move];W[]LB[aa:1][bb:2];B[ab]))",
       }) {
    EXPECT_THAT(MainLines(sgf), ElementsAre("B E5 W pass B A8 ")) << sgf;
  }
}

TEST(SgfReader, NamesTheCauseAndThePlace) {
  for (const auto& [sgf, cause] : std::vector<std::pair<std::string, std::string>>{
           {"title\r\n(;GM[1]\r;B[aa]\n;W[b", "line 4: the game is cut short"},
           {"(;C[bob [3d]: hi];B[aa])", "line 1: \": hi];B[aa])\" stands outside"},
           {"(;B[aa]);W[bb])", "moves follow the game's closing parenthesis"},
           {"(;SZ[9];B[aa];W[jj])", "move 2, W[jj], is not on the 9x9 board"},
           {"(;AB[aa:jj]SZ[9])", "the setup AB[aa:jj] is not on"},
           {"(;SZ[9];B[aa];W[aa])", "move 2, White A9, is on an occupied point"},
           {"(;SZ[9]AB[ab][ba];W[aa])", "move 1, White A9, is suicide"},
           {"(;SZ[9]AB[ab][ba]AW[aa])", "setup before move 1, the stone at A9 has no liberties"},
           {"(;B[aa]W[bb])", "shares a node"},
           {"(;SZ[9:13])", "SZ[9:13] is not a square board"},
           {"(;SZ[21])", "SZ[21] is not"},
           {"(;GM[2])", "GM[2] is not Go"},
           {"(;KM[lots])", "KM[lots] is not a number"},
           {"(;RE[B+R];B[aa]RE[W+R])", "two results"},
           {"(;HA[10];W[cc])", "no AB places them"},
           {"(;CA[Klingon]PB[\xe9])", "CA[Klingon] names no known character set"},
           {"(;CA[EUC-JP]PB[\xff])", "not in EUC-JP"},
       }) {
    EXPECT_THAT(MainLines(sgf), ElementsAre(HasSubstr(cause))) << sgf;
  }
  EXPECT_ERROR(FirstGame(" \n"), "the file is empty");
  EXPECT_ERROR(FirstGame("<html>(404)</html>"), "no SGF game");
  EXPECT_ERROR(FirstGame(std::string_view("\xff\xfe(\0;\0", 6)), "UTF-16");
  EXPECT_ERROR(FirstGame(std::string_view("(\0;\0)\0", 6)), "UTF-16");
}

TEST(SgfReader, ABadGameDoesNotCostTheNext) {
  for (const std::string bad : {"(;GM[1];B[aa]", "(;GM[1];B[a", "(;GM[1]C[cut", "(;GM[1]?;B[aa])",
                                "(;GM[1]CA[EUC-JP]C[\xff])", "(;SZ[1])"}) {
    const auto games = MainLines("(;B[as])\n" + bad + "\n(;GM[1];B[bs])(;B[cs])");
    EXPECT_THAT(games, ElementsAre("B A1 ", testing::Not(HasSubstr("B A19")), "B B1 ", "B C1 "));
  }
}

TEST(SgfReader, DecodesEachGameByItsOwnCharset) {
  SgfReader reader(
      "(;GM[1]PB[\x95\x5c]CA[Shift_JIS]C[\\]])(;GM[1]CA[UTF-8]PB[表])(;CA[ISO-8859-1]PB[\xe9])"
      "(;GM[1]PB[\xe9]PW[a\\\r\nb\r\nc])");
  EXPECT_EQ(reader.Next(), (GameRecord{.black = "表", .comment = "]", .komi_is_assumed = true}));
  EXPECT_EQ(reader.Next().black, "表");
  EXPECT_EQ(reader.Next().black, "é");
  EXPECT_EQ(reader.Next(),
            (GameRecord{.black = "\uFFFD", .white = "ab\nc", .komi_is_assumed = true}));
  EXPECT_TRUE(reader.done());
  EXPECT_EQ(FirstGame("\xef\xbb\xbf(;CA[Shift_JIS]PB[表])").black, "表");
}

TEST(SgfReader, GuessesNoEncodingWhereItWouldCostAMove) {
  const auto moves = [](std::string_view sgf, const std::string& encoding) {
    return SgfReader(sgf, {.encoding = encoding}).Next().nodes.size();
  };
  // The second byte of each character is a backslash, or its first takes the bracket for a second.
  for (const auto& [sgf, encoding] : std::vector<std::pair<std::string, std::string>>{
           {"(;SZ[9];B[ee]C[\x94\x5c];W[cc];B[gc])", "shift_jis"},
           {"(;SZ[9];B[ee]C[\xb3\x5c]\r\n;W[cc];B[gc])", "big5"},
           {"(;CA[UTF-8]SZ[9];B[ee]C[\xd5\x5c](;W[cc];B[gc]))", "gbk"},
           {"(;CA[ISO-8859-1]SZ[9];B[ee]C[\x94\x5c];W[cc];B[gc])", "sjis"},
           {"(;SZ[9];B[ee]Comment[\x94\x5c];White [cc];B[gc])", "sjis"},
           {"(;CA[gb2312]SZ[9];B[ee]C[黑];W[cc];B[gc])", "utf-8"},
           {"(;CA[Big5]SZ[9];B[ee]C[caf\xe9];W[cc];B[gc])", "latin1"},
           {"(;SZ[9];B[ee]C[\x83\x5d];W[cc];B[gc])", "sjis"},
       }) {
    EXPECT_ERROR(moves(sgf, ""), "--encoding") << sgf;
    EXPECT_EQ(moves(sgf, encoding), 3) << sgf;
  }
  // These can be read in one way only, and a flag meant for other games does not spoil them.
  for (const char* sgf :
       {"(;SZ[9];B[ee]C[[\xb0\xd7\\]: hi];W[cc];B[gc])", "(;SZ[9];B[ee]C[黑];W[cc];B[gc])",
        "(;CA[UTF-8]SZ[9];B[ee]C[[黑\\];W[aa];W[cc];B[gc])",
        "(;CA[latin1]SZ[9];B[ee]C[caf\xe9];W[cc];B[gc])"}) {
    for (const char* encoding : {"", "gbk"}) EXPECT_EQ(moves(sgf, encoding), 3) << sgf;
  }
}

TEST(SgfReader, AnEncodingThatDoesNotFitGivesWayToTheGamesOwn) {
  const auto read = [](std::string_view sgf, const char* encoding) {
    return SgfReader(sgf, {.encoding = encoding}).Next();
  };
  EXPECT_EQ(read("(;CA[Shift_JIS]EV[\x95\x5c]SZ[9])", "latin1").board_size, 9);
  EXPECT_ERROR(read("(;EV[\x95\x5c]SZ[9])", "latin1"), "--encoding");
  EXPECT_EQ(read("(;CA[Big5]RE[\xb6\xc2\xb3\xd3])", "gbk").result, "黑勝");
  EXPECT_EQ(read("(;CA[gb2312]RE[黑胜])", "utf-8").result, "黑胜");
  EXPECT_EQ(read("(;RE[黑胜])", "gbk").result, "黑胜");
}

TEST(SgfReader, ARootIsKnownByAnyOfItsProperties) {
  EXPECT_THAT(MainLines("(;EV[x]SZ[19];B[aa]\n(;EV[x]CA[EUC-JP]C[\xff])(;AP[x] "
                        "SZ[9];B[ai])(C[hi]SiZe [9];B[bi])(See [1])"),
              ElementsAre(HasSubstr("cut short"), HasSubstr("not in EUC-JP"), "B A1 ", "B B1 "));
}

TEST(SgfReader, TakesKomiFromTheGameOrElseTheCaller) {
  EXPECT_EQ(SgfReader("(;SZ[9])", {.komi = 5.5}).Next().komi, 5.5);
  EXPECT_EQ(SgfReader("(;KM[0])", {.komi = 5.5}).Next().komi, 0);
  EXPECT_EQ(FirstGame("(TE[cup]KO[6.5];B[aa]KO[])").komi, 6.5);
}

TEST(SgfReader, AssumesNoKomiThatARecordDoesNotBearOut) {
  for (const char* doubtful : {"", "KM[]", "KM[?]", "KM[0]RE[W+1.5]", "KM[7]RE[B+0,5]", "KM[999]",
                               "KO[白5目]", "KO[逆コミ5目]"}) {
    const GameRecord game = SgfReader(fmt::format("(;SZ[9]{})", doubtful), {.komi = 5.5}).Next();
    EXPECT_TRUE(game.komi_is_assumed) << doubtful;
    EXPECT_EQ(game.komi, 5.5) << doubtful;
    EXPECT_TRUE(FirstGame(FormatSgf(game)).komi_is_assumed) << doubtful;
  }
  for (const char* sure : {"KM[0]", "KM[0]RE[B+R]", "KM[0]RE[W+3]", "KM[6.5]RE[B+0.5]"}) {
    EXPECT_FALSE(FirstGame(fmt::format("(;SZ[9]{})", sure)).komi_is_assumed) << sure;
  }
}

TEST(SgfReader, AddsWhatTheRulesPayForHandicapStones) {
  for (const auto& [rules, komi] :
       {std::pair("Chinese", 3.5), {"AGA", 2.5}, {"Japanese", 0.5}, {"NZ", 0.5}, {"", 0.5}}) {
    const std::string sgf = fmt::format("(;SZ[9]KM[0.5]HA[3]AB[cc][gc][cg]RU[{}])", rules);
    EXPECT_EQ(FirstGame(sgf).komi, komi) << rules;
  }
}

TEST(SgfReader, ReadsRulesByAnyOfTheirNames) {
  for (const auto& [text, name] : {std::pair("Japanese", "japanese"),
                                   {"jp", "japanese"},
                                   {"Korean (1992)", "japanese"},
                                   {"中国规则", "chinese"},
                                   {"New Zealand", "new-zealand"},
                                   {"koPOSITIONALscoreAREAtaxNONEsui1", "tromp-taylor"},
                                   {"house rules", "aga"}}) {
    const std::string sgf = fmt::format("(;SZ[9]RU[{}])", text);
    EXPECT_EQ(Name(SgfReader(sgf, {.rules = ParseRules("aga")}).Next().rules), name) << text;
  }
}

TEST(SgfWriter, StatesRulesAndHandicapSoThatTheyReadBack) {
  for (const std::string& name : RuleSetNames()) {
    const std::string sgf = "(;SZ[9]KM[0.5]HA[3]AB[cc][gc][cg];W[ee])";
    const GameRecord game = SgfReader(sgf, {.rules = ParseRules(name)}).Next();
    const std::string written = FormatSgf(game);
    EXPECT_THAT(written, testing::HasSubstr("KM[0.5]HA[3]"));
    EXPECT_EQ(SgfReader(written).Next(), game) << name;
    const GameRecord even = {.rules = game.rules};
    EXPECT_EQ(SgfReader(FormatSgf(even)).Next(), even) << name;
  }
}

TEST(SgfReader, PutsHandicapStonesThatItIsNotGivenOnTheFixedPoints) {
  EXPECT_EQ(FirstGame("(;SZ[9]KM[0]HA[2];W[ee])"), FirstGame("(;SZ[9]KM[0]HA[2]AB[cg][gc];W[ee])"));
  EXPECT_THAT(FirstGame("(;SZ[9]HA[2];B[aa];B[bb];W[ee])").nodes, testing::SizeIs(3));
  EXPECT_ERROR(FirstGame("(;SZ[9]HA[10];W[ee])"), "HA[10] gives more stones");
}

TEST(SgfReader, PaysForAHandicapThatNoPropertyStates) {
  for (const auto& [game, komi] : std::vector<std::pair<std::string, float>>{
           {"AB[cc][gg][cg];W[ee]", 3.5},
           {"AB[cc][gg]PL[W]", 2.5},
           {";B[cc];B[gg];W[ee];B[dd]", 2.5},
           {";B[cc];W[];B[gg];W[ee];B[dd]", 2.5},
           {"AB[cc][gg];B[ee]", 0.5},
           {"AB[cc][gg]AW[dd];W[ee]", 0.5},
           {";B[cc];W[ee]", 0.5},
           {"AP[kifumill]HA[0];B[cc];W[];B[gg];W[ee];B[dd]", 0.5}}) {
    EXPECT_EQ(FirstGame("(;SZ[9]RU[Chinese]KM[0.5]" + game + ")").komi, komi) << game;
  }
}

TEST(SgfReader, TheButtonExplainsHalfAPointAtWholeKomi) {
  EXPECT_FALSE(FirstGame("(;SZ[9]KM[7]RE[B+0.5]RU[aga-button];B[cc])").komi_is_assumed);
  EXPECT_TRUE(FirstGame("(;SZ[9]KM[7]RE[B+0.5]RU[aga];B[cc])").komi_is_assumed);
}

class TextFile final : public ReadableFile {
 public:
  explicit TextFile(std::string_view text) : text_(text) {}
  size_t Read(std::span<char> buffer) override {
    const size_t count = text_.copy(buffer.data(), buffer.size());
    text_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view text_;
};

RC_GTEST_PROP(SgfSplitter, GivesTheGamesAndMessagesOfTheWhole, (uint64_t seed)) {
  const std::vector<std::string> forms = {"(;GM[1];B[as])",
                                          "(;PB[x];B[bs](;W[cs])(;W[ds]))",
                                          "(TE[x];B[es])",
                                          "(;C[(;GM[1\\] :)];B[fs])",
                                          "(;GM[1]\n?;B[aa];W[bb])",
                                          "(;PB[x]\r\n?;B[aa];W[bb])",
                                          "\r\n",
                                          "A title\n",
                                          "(;GM[1]C[" + std::string(300, 'x') + "];B[gs])"};
  Random random(seed);
  std::string sgf = forms[0];
  for (uint64_t n = random.Below(60); n > 0; --n) sgf += forms[random.Below(forms.size())];
  TextFile file(sgf);
  SgfSplitter splitter(file, 1 + random.Below(100));
  std::vector<std::string> games;
  while (const auto piece = splitter.Next()) {
    std::ranges::move(MainLines(piece->text, {.first_line = piece->first_line}),
                      std::back_inserter(games));
  }
  RC_ASSERT(games == MainLines(sgf));
}

TEST(SgfSplitter, PassesOverAGameThatIsTooLarge) {
  const std::string sgf = "\n(;GM[1]C[" + std::string(kMaxSgfGameBytes, 'x') + "\n])(;GM[1];B[as])";
  TextFile file(sgf);
  SgfSplitter splitter(file);
  const SgfPiece huge = splitter.Next().value();
  EXPECT_TRUE(huge.oversized && huge.first_line == 2);
  const SgfPiece next = splitter.Next().value();
  EXPECT_EQ(next.text, "(;GM[1];B[as])");
  EXPECT_EQ(next.first_line, 3);
  EXPECT_FALSE(splitter.Next());
}

TEST(SgfValues, NamesAWinnerOnlyWhenSure) {
  for (const char* won :
       {"215手完 黒中押し勝ち", "共215手，黑胜1又3/4子", "231수 흑2집반승", "黒6目半勝ち",
        "白超时，黑胜", "白负黑胜", "黑超时胜", "黑胜白负", "柯洁执黑中盘胜", "흑 시간승",
        "White resigned, Black wins", "B+3,5", "B+R (黑中盘胜)", "215手まで黒中押し勝ち",
        "215수만에 흑 불계승", "黒中押し", "白の時間切れで黒の勝ち", "黑两目半胜", "B"}) {
    EXPECT_EQ(ParseSgfOutcome(won), 1) << won;
  }
  for (const char* lost :
       {"黑超时，白胜", "4수 백불계승", "黒時間切れ、白勝ち", "흑 기권, 백 승"}) {
    EXPECT_EQ(ParseSgfOutcome(lost), -1) << lost;
  }
  EXPECT_EQ(ParseSgfOutcome("250手完 持碁"), 0);
  for (const char* unsure : {"黒が白に勝ち", "黑对白胜", "黑超时，对方胜", "黑嘉嘉胜", "黑胜，白胜",
                             "黑白无胜负", "黑超时 胜者白", "黑未胜", "W+R 黑胜", "B+R, W+R",
                             "B+2.5 (W+3.5)", "B+-3.5", "W+Void", "黒勝てず", "흑 불계패"}) {
    EXPECT_EQ(ParseSgfOutcome(unsure), std::nullopt) << unsure;
  }
}

TEST(SgfReader, StopsAtItsLimits) {
  const auto nested = [](int depth) { return Repeated("(;", depth) + Repeated(")", depth); };
  EXPECT_EQ(FirstGame(nested(kMaxSgfNesting)), GameRecord{.komi_is_assumed = true});
  EXPECT_ERROR(FirstGame(nested(kMaxSgfNesting + 1)), "limit of 10000 nested variations");
  EXPECT_ERROR(FirstGame("(;" + Repeated(";B[]", kMaxSgfNodes) + ")"), "limit of 10000 nodes");
  EXPECT_ERROR(FirstGame("(;AB" + Repeated("[aa:ss]", 300) + ")"), "100000 setup stones");

  const std::string huge = "(;GM[1]C[" + std::string(kMaxSgfGameBytes, 'x') + "])(;GM[1];B[as])";
  EXPECT_THAT(MainLines(huge), ElementsAre(HasSubstr("limit of 33554432 bytes"), "B A1 "));
}

TEST(SgfValues, ReadsResultsAndKomi) {
  for (const char* won : {"B+3.5", "b+R", "B+", " B + Time", "Black wins by 2", "黑中盘胜"}) {
    EXPECT_EQ(ParseSgfOutcome(won), 1) << won;
  }
  for (const char* lost : {"W+Resign", "white+0,5", "W+F"}) EXPECT_EQ(ParseSgfOutcome(lost), -1);
  for (const char* drawn : {"0", "Draw", "JIGO"}) EXPECT_EQ(ParseSgfOutcome(drawn), 0);
  for (const char* none : {"", "?", "Void", "Black resigned", "Both lost", "3.5"}) {
    EXPECT_EQ(ParseSgfOutcome(none), std::nullopt) << none;
  }
  for (const char* komi :
       {"7.5", "7,5", " +7.50", "7½", "7.5 points", "7目半", "750", "375", "3.75", "黒7目半",
        "コミ七目半", "黑贴3又3/4子", "덤 7집반", "７目半コミ出し"}) {
    EXPECT_EQ(ParseSgfKomi(komi), 7.5F) << komi;
  }
  EXPECT_EQ(ParseSgfKomi("-5"), -5);
  EXPECT_EQ(ParseSgfKomi("350"), 7);
  EXPECT_EQ(ParseSgfKomi("none"), 0);
  EXPECT_EQ(ParseSgfKomi(""), std::nullopt);
  EXPECT_EQ(ParseSgfKomi("nan"), std::nullopt);
}

TEST(Replay, StopsBeforeAMoveWithItsPlayerToPlay) {
  const GameRecord game = FirstGame("(;SZ[5]KM[0.5]AB[aa:bb];W[cc];W[dd];AE[aa]AW[ee];B[ea])");
  EXPECT_EQ(Replay(game, 0).to_play(), Color::kWhite);
  EXPECT_EQ(Replay(game, 1).to_play(), Color::kWhite);
  const Position position = Replay(game, 2);
  EXPECT_EQ(position.to_play(), Color::kBlack);
  EXPECT_EQ(position.komi(), 0.5F);
  EXPECT_EQ(FormatBoard(position.board()), FormatBoard(test::BoardOf(R"(
      . X . . .
      X X . . .
      . . O . .
      . . . O .
      . . . . O)")));
  EXPECT_EQ(Replay(game, 99).move_number(), 3);
  EXPECT_EQ(Replay(FirstGame("(;HA[2]AB[dd][pp])")).to_play(), Color::kWhite);
  EXPECT_EQ(Replay(FirstGame("(;HA[2]AB[dd][pp]PL[B])")).to_play(), Color::kBlack);
}

TEST(Replay, AllowsWhatOtherRulesDo) {
  const std::string ko = "(;SZ[5]AB[ab][ba][bc]AW[bb][ca][db][cc];B[cb];W[bb];B[];W[];B[ee])";
  EXPECT_THAT(MainLines(ko), ElementsAre("B C4 W B4 B pass W pass B E1 "));
}

RC_GTEST_PROP(Sgf, ComesBackAsWritten, (uint64_t seed, const std::string& name)) {
  RC_PRE(name.find('\r') == std::string::npos);
  Random random(seed);
  GameRecord game{.board_size = kMinBoardSize + static_cast<int>(random.Below(15)),
                  .komi = random.Below(40) / 2.0F - 5,
                  .black = name,
                  .result = "W+R",
                  .comment = "(;GM[1]CA[Big5]\\"};
  Position position(game.board_size);
  for (uint64_t moves = random.Below(40); moves > 0; --moves) {
    const Move move = random.Chance(0.1) ? position.pass() : test::RandomMove(position, random);
    game.nodes.push_back({.move = PlayerMove{position.to_play(), move}, .comment = "a]\nb"});
    position.Play(move);
  }
  const std::string sgf = FormatSgf(game);
  RC_ASSERT(ValidUtf8(sgf) == sgf);
  game.black = ValidUtf8(name);
  RC_ASSERT(FirstGame(sgf) == game);
  RC_ASSERT(Replay(game).board().hash() == position.board().hash());
}

TEST(SgfWriter, ReplacesWhatIsNotUtf8) {
  EXPECT_THAT(FormatSgf({.black = "é\xff-\xe8\xa1"}), HasSubstr("PB[é\uFFFD-\uFFFD]"));
}

TEST(SgfWriter, WritesAnyKomiWithoutAnExponent) {
  EXPECT_THAT(FormatSgf({.komi = 1e7F}), testing::HasSubstr("KM[10000000]"));
  EXPECT_EQ(FirstGame(FormatSgf({.komi = -1e-30F})).komi, -1e-30F);
}

TEST(SgfWriter, NoTextCanPassForTheStartOfAGame) {
  const GameRecord game{.black = "(;GM[1", .white = "(SZ[9", .name = "(;EV[x", .comment = "(;SZ[9"};
  EXPECT_EQ(FirstGame(FormatSgf(game)), game);
}

}  // namespace
}  // namespace kifumill::go
