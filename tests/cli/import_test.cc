#include <set>

#include <nlohmann/json.hpp>

#include "preprocessing/record_reader.h"
#include "preprocessing/record_writer.h"
#include "tests/support/process.h"

namespace kifumill::cli {
namespace {

using preprocessing::Example;
using preprocessing::ReadExamples;
using testing::HasSubstr;

// Two moves on 9x9, which differ for each `number` below 72.
std::string NumberedGame(int number) {
  return fmt::format("(;SZ[9]RE[B+R];B[{:c}{:c}];W[ii])", 'a' + number % 9, 'a' + number / 9);
}

class ImportTest : public testing::Test {
 protected:
  test::Outcome Import(std::vector<std::string> words) const {
    words.insert(words.begin(), {"import", "--json", "--output_dir", dir_ / "out"});
    return test::Kifumill(words);
  }
  std::vector<Example> Imported(const std::string& name) const {
    return ReadExamples(dir_ / "out" / (name + ".tfrecord.zz"));
  }
  std::vector<Path> Outputs() const { return test::FilesUnder(dir_ / "out"); }

  test::TempDir dir_;
};

TEST_F(ImportTest, TakesTheFormsThatUsersHave) {
  SKIP_WITHOUT_FIXTURES();
  const test::Outcome run = Import({test::Fixture("sgf/forms")});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.json()["skipped_by_reason"],
            nlohmann::json({{"malformed", 1}, {"no_result", 1}, {"illegal_move", 1}}));
  EXPECT_THAT(run.err, HasSubstr("refused-cut-short.sgf: line 1: the game is cut short"));
  EXPECT_THAT(run.err, HasSubstr("refused-no-result.sgf: the game has no result"));
  EXPECT_THAT(run.err, HasSubstr("refused-occupied-point.sgf: move 3, Black C7, is on an"));

  EXPECT_EQ(Imported("clean").size(), 4);
  for (const std::string form : {"crlf-and-text-before", "ff3-long-names-tt-pass", "moveless-nodes",
                                 "shift-jis", "variations"}) {
    EXPECT_EQ(Imported("same-" + form), Imported("clean")) << form;
  }
  EXPECT_EQ(Imported("three-passes").size(), 4);
  const std::vector<Example> two_games = Imported("two-games");
  ASSERT_EQ(two_games.size(), 5);
  EXPECT_EQ(two_games[1].outcome, 0);
  EXPECT_EQ(two_games[2].outcome, 1);

  const std::vector<Example> setup = Imported("setup-then-black");
  ASSERT_EQ(setup.size(), 2);
  int own_stones = 0;
  for (int point = 0; point < 81; ++point) own_stones += setup[0].x[point * 17];
  EXPECT_EQ(own_stones, 2);
  EXPECT_EQ(setup[0].x[16], 1) << "Black is to move";
}

TEST_F(ImportTest, TakesFilesFromOtherParsersTests) {
  SKIP_WITHOUT_FIXTURES();
  const test::Outcome run = Import({test::Fixture("sgf/public")});
  EXPECT_EQ(run.json()["games"], 4);
  EXPECT_EQ(run.json()["skipped_by_reason"], nlohmann::json({{"no_result", 4}, {"unreadable", 1}}));
  EXPECT_THAT(run.err, HasSubstr("utf16le.sgf: the file is in UTF-16"));
  EXPECT_THAT(run.err, HasSubstr("ff4_ex.sgf: game 1: the game has no result"));
  EXPECT_EQ(Imported("Ear-reddening game").size(), 325);
  EXPECT_EQ(Imported("Lee Sedol ladder game").size(), 211);
  EXPECT_EQ(Imported("handy").size(), 103);
  EXPECT_EQ(Imported("ff4_ex").size(), 2);
}

TEST_F(ImportTest, TakesEachDialectOrNamesTheFlagThatItNeeds) {
  SKIP_WITHOUT_FIXTURES();
  struct Dialect {
    std::string name;
    float outcome = 1;
    std::string encoding = {};
    size_t moves = 4;
  };
  for (const auto& [name, outcome, encoding, moves] :
       std::vector<Dialect>{{"declares-gb2312-is-utf8", 1, "utf-8"},
                            {"loadsgf-without-komi"},
                            {"result-after-move-count-japanese"},
                            {"result-after-move-count-korean", -1},
                            {"result-gbk-without-ca", -1, "gbk"},
                            {"result-names-loser-first", -1},
                            {"root-without-semicolon"},
                            {"shift-jis-no-ca-drops-move", 1, "shift_jis"},
                            {"shift-jis-no-ca-drops-size", 1, "Shift_JIS"},
                            {"suicide-katago-rules", -1, "", 6}}) {
    const Path file = test::Fixture("sgf/dialects") / (name + ".sgf");
    const test::Outcome plain = Import({file});
    EXPECT_EQ(plain.status, encoding.empty() ? 0 : 1) << name;
    if (!encoding.empty()) {
      EXPECT_THAT(plain.err, HasSubstr("--encoding")) << name;
      EXPECT_EQ(Import({"--encoding", encoding, file}).status, 0) << name;
    }
    const std::vector<Example> examples = Imported(name);
    EXPECT_EQ(examples.size(), moves) << name;
    EXPECT_EQ(examples[0].shape().board_size, 9) << name;
    EXPECT_EQ(examples[0].outcome, outcome) << name;
  }
  EXPECT_EQ(Import({test::Fixture("sgf/dialects")}).json()["cut_at_suicide"], 1);
  EXPECT_EQ(Imported("two-games").size(), 4);
  for (const char* encoding : {"klingon", "utf-16"}) {
    EXPECT_EQ(Import({"--encoding", encoding, test::Fixture("sgf/dialects")}).status, 2);
  }
}

TEST(Dialects, GtpScoresWithoutTheDeadStone) {
  SKIP_WITHOUT_FIXTURES();
  const std::string load = "loadsgf " + test::Fixture("sgf/dialects/dead-stone.sgf").string();
  EXPECT_THAT(test::Kifumill({"gtp"}, load + "\nfinal_status_list dead\nfinal_score\n").out,
              testing::EndsWith("= C5\n\n= B+1.5\n\n"));
}

TEST_F(ImportTest, SaysWhatItPassedOverAndWhatItTookTwice) {
  for (const char* name : {"old/a.sgf", "new/a.sgf", "notes.txt", "a.gib"})
    test::Write(dir_ / "in" / name, NumberedGame(0));
  const test::Outcome run =
      test::Kifumill({"import", "--strict", "--output_dir", dir_ / "out", dir_ / "in"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr("Passed over 2 files of other kinds"));
  EXPECT_THAT(run.out, HasSubstr("--drop_repeats"));
  EXPECT_THAT(test::Kifumill({"import", "--help"}).out, HasSubstr("--holdout_pct=0\n"));
}

TEST_F(ImportTest, AFileOfAnotherKindIsNamedForWhatItIs) {
  const Path model = test::SourceFile("pretrained/9x9.minigo");
  const Path game = dir_ / "game.sgf";
  const Path records = dir_ / "out/game.tfrecord.zz";
  const Path images = dir_ / "images.tfrecord";
  test::Write(game, NumberedGame(0));
  ASSERT_EQ(Import({game}).status, 0);
  preprocessing::RecordWriter writer(images);
  writer.Write("\n\x10\n\x0e\n\x05label\x12\x05\x1a\x03\n\x01\x07");
  writer.Commit();
  for (const auto& [words, message] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"predict", "--model", model, game}, "game.sgf: it is SGF, not a file of TFRecords"},
           {{"predict", "--model", model, model}, "it is a .minigo model, not a file of TFRecords"},
           {{"predict", "--model", records, records},
            "it is a file of TFRecords, not a .minigo model"},
           {{"import", "--output_dir", dir_ / "no", model}, "it is a .minigo model, not SGF"},
           {{"inspect", game}, "it is SGF"},
           {{"inspect", images}, "the record is sound, but no Go example"}}) {
    const test::Outcome run = test::Kifumill(words);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_THAT(run.out + run.err, testing::Not(HasSubstr("damaged")));
  }
}

TEST_F(ImportTest, NeverReplacesAFileNorRepeatsOne) {
  test::Write(dir_ / "in/a/game.sgf", NumberedGame(0));
  test::Write(dir_ / "in/b/game.SGF", NumberedGame(1));
  test::Write(dir_ / "in/c/game.sgf", NumberedGame(1));
  test::Write(dir_ / "later/game.sgf", NumberedGame(2));
  EXPECT_EQ(Import({dir_ / "in", dir_ / "in/a/game.sgf"}).json()["files_written"], 3);
  EXPECT_EQ(Import({dir_ / "in"}).json()["files_written"], 0);
  EXPECT_EQ(Import({dir_ / "in/b"}).json()["files_written"], 0);
  EXPECT_EQ(Import({dir_ / "later"}).json()["files_written"], 1);

  std::multiset<int64_t> first_moves;
  for (const Path& file : Outputs()) first_moves.insert(*ReadExamples(file)[0].c);
  EXPECT_EQ(first_moves, (std::multiset<int64_t>{0, 1, 1, 2}));
  EXPECT_EQ(Imported("game")[0].c, 0);
}

TEST_F(ImportTest, SplitsAHoldoutByGameIntoARunDirectory) {
  std::string collection;
  for (int i = 0; i < 2 * 70; ++i) collection += NumberedGame(i % 70);
  test::Write(dir_ / "all.sgf", collection);
  const test::Outcome run = test::Kifumill(
      {"import", "--base_dir", dir_ / "run", "--holdout_pct=0.25", "--json", dir_ / "all.sgf"});
  const auto training = ReadExamples(dir_ / "run/data/selfplay/000000-import/all.tfrecord.zz");
  const auto holdout = ReadExamples(dir_ / "run/data/holdout/000000-import/all.tfrecord.zz");
  EXPECT_EQ(training.size() + holdout.size(), 280);
  EXPECT_EQ(run.json()["holdout_examples"], holdout.size());
  EXPECT_NEAR(holdout.size(), 70, 40);
  std::set<int64_t> held_out;
  for (const Example& example : holdout) held_out.insert(example.provenance->game);
  for (const Example& example : training) EXPECT_FALSE(held_out.contains(example.provenance->game));

  EXPECT_EQ(Import({dir_ / "all.sgf"}).json()["holdout_games"], 0);
  EXPECT_GT(Import({"--output_dir", dir_ / "new", "--holdout_dir", dir_ / "held", dir_ / "all.sgf"})
                .json()["holdout_games"],
            0);

  // Whatever a later import asks for, no game ends up on both sides.
  for (const char* fraction : {"--holdout_pct=0", "--holdout_pct=0.9"}) {
    const test::Outcome again = test::Kifumill(
        {"import", "--base_dir", dir_ / "run", fraction, "--json", dir_ / "all.sgf"});
    EXPECT_EQ(again.json()["files_written"], 0);
    EXPECT_EQ(again.json()["holdout_examples"], holdout.size());
  }
}

TEST_F(ImportTest, StreamsACollectionTooLargeToHold) {
  std::string collection;
  for (int i = 0; i < 6000; ++i) collection += "(;RE[W+R];B[dd];W[pp])";
  test::Write(dir_ / "big.sgf", collection);
  test::Write(dir_ / "out/big.tfrecord.zz", "not ours");
  EXPECT_EQ(Import({dir_ / "big.sgf"}).status, 0);
  ASSERT_EQ(Outputs().size(), 2);
  EXPECT_EQ(ReadExamples(Outputs()[0]).size(), 12000);
  EXPECT_EQ(test::Read(Outputs()[1]), "not ours");
}

TEST_F(ImportTest, FailsOnlyIfStrictOrIfNothingIsUsable) {
  test::Write(dir_ / "in/small.sgf", NumberedGame(0));
  test::Write(dir_ / "in/large.sgf", "(;RE[B+R];B[dd])");
  EXPECT_EQ(Import({dir_ / "in"}).json()["board_sizes"], nlohmann::json({{"9", 1}, {"19", 1}}));

  const test::Outcome run = Import({"--board_size=9", dir_ / "in"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("large.sgf: the board size is 19, not 9"));
  EXPECT_EQ(Import({"--board_size=9", "--strict", dir_ / "in"}).status, 1);
  EXPECT_EQ(Import({"--board_size=13", dir_ / "in"}).status, 1);
  EXPECT_EQ(Import({dir_ / "missing"}).status, 1);
  EXPECT_EQ(Import({"--output_dir", dir_ / "in/small.sgf", dir_ / "in"}).status, 1);
  EXPECT_EQ(Import({}).status, 2);
}

}  // namespace
}  // namespace kifumill::cli
