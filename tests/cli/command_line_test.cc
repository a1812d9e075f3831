#include <fmt/format.h>

#include "base/text.h"
#include "tests/support/process.h"

namespace kifumill::cli {
namespace {

void ExpectUsageError(const std::vector<std::string>& words, const std::string& message) {
  const test::Outcome run = test::Kifumill(words);
  EXPECT_EQ(run.status, 2) << message;
  EXPECT_THAT(run.err, testing::HasSubstr(message));
  EXPECT_EQ(run.out, "");
}

TEST(CommandLine, RefusesWrongUsageByName) {
  ExpectUsageError({}, "Usage: kifumill COMMAND");
  ExpectUsageError({"juggle"}, "unknown command \"juggle\"");
  ExpectUsageError({"import", "--bord_size=9"}, "flag --bord_size; did you mean --board_size?");
  ExpectUsageError({"import", "--features=agz"}, "did you mean --input_features?");
  ExpectUsageError({"import", "--example=1"}, "--example is not a flag of import; it belongs to");
  ExpectUsageError({"import", "--logtostderr"}, "unknown flag --logtostderr");
  ExpectUsageError({"import", "--board_size=20"},
                   "--board_size must be a whole number from 5 to 19");
  ExpectUsageError({"import", "--holdout_pct=nan"}, "--holdout_pct must be a number from 0 to 1");
  ExpectUsageError({"import", "--seed=-1"}, "--seed must be a whole number");
  ExpectUsageError({"import", "--input_features=x"}, "must be one of agz, mlperf07");
  ExpectUsageError({"import", "--json=perhaps"}, "--json must be true or false");
  ExpectUsageError({"import", "--output_dir", "--json"}, "--output_dir needs a value");
}

int64_t FlagsIn(std::string_view help) {
  return std::ranges::count_if(Split(help, "\n"),
                               [](std::string_view line) { return line.starts_with("  --"); });
}

TEST(CommandLine, EveryCommandHasAShortHelpWithAnExampleAndAFullOne) {
  const test::Outcome program = test::Kifumill({"--help"});
  EXPECT_EQ(program.status, 0);
  const std::string completion = test::Kifumill({"--completion"}).out;
  int commands = 0;
  for (const std::string_view line : Split(program.out, "\n")) {
    if (!line.starts_with("  ")) continue;
    ++commands;
    const std::string name(Split(line, " ")[0]);
    const test::Outcome help = test::Kifumill({name, "--help"});
    EXPECT_EQ(help.status, 0) << name;
    EXPECT_THAT(help.out, testing::ContainsRegex("Example:\n.*kifumill " + name));
    EXPECT_LE(FlagsIn(help.out), 14) << name;

    // The completion script has every flag, and --help and --helpfull too.
    const size_t start = completion.find(fmt::format("'{} -'*) words=", name));
    const std::string words = completion.substr(start, completion.find('\n', start) - start);
    EXPECT_EQ(FlagsIn(test::Kifumill({name, "--helpfull"}).out) + 2,
              std::ranges::count_if(Split(words, " '"),
                                    [](std::string_view word) { return word.starts_with("--"); }))
        << name;
  }
  EXPECT_GE(commands, 2);
  const std::string help = test::Kifumill({"help", "import"}).out;
  EXPECT_THAT(help, testing::HasSubstr("--holdout_pct=0\n"));
  EXPECT_THAT(help, testing::Not(testing::HasSubstr("--example")));
  EXPECT_THAT(test::Kifumill({"--helpfull", "run"}).out,
              testing::HasSubstr("\nServing:\n  --listen="));
}

// Sees what a flag file did through the settings that import saves.
class FlagFileTest : public testing::Test {
 protected:
  FlagFileTest() { test::Write(dir_ / "game.sgf", "(;SZ[9]RE[B+R];B[ee])"); }

  std::vector<std::string> ImportWith(std::string_view flags) const {
    test::Write(dir_ / "my.flags", flags);
    return {"import",     "--base_dir",      dir_.path(),
            "--flagfile", dir_ / "my.flags", dir_ / "game.sgf"};
  }
  std::vector<Path> SavedSettings() const { return test::FilesUnder(dir_ / "settings"); }

  test::TempDir dir_;
};

TEST_F(FlagFileTest, EveryWayOfTypingItGivesTheSameSettings) {
  test::Write(dir_ / "inner.flags", "--board_size=9");
  for (const std::string& flags : std::vector<std::string>{
           "--board_size=9\n--holdout_pct=0.1\n--strict\n",
           "\xef\xbb\xbf--board_size=9\r\n\r\n# note\r\n--holdout_pct=0.10\r\n--strict=true",
           "  --board_size = 9  \r\t--holdout_pct 0.1 # a tenth\r--strict # always",
           "Board-Size='9'\nholdout_pct = \"0.1\" # quoted\n-nostrict\nSTRICT=Yes",
           fmt::format("--example=3\n--board_size=5\n--flagfile={}\n--holdout_pct=.1\n--strict",
                       (dir_ / "inner.flags").string()),
       }) {
    // Or else it would take from the run what the flags leave open.
    remove_all(dir_ / "data");
    EXPECT_EQ(test::Kifumill(ImportWith(flags)).status, 0) << flags;
    ASSERT_EQ(SavedSettings().size(), 1) << flags;
  }
  const std::string saved = test::Read(SavedSettings()[0]);
  EXPECT_THAT(saved, testing::HasSubstr("\n--holdout_pct=0.1\n--board_size=9\n--strict=true\n"));
  EXPECT_THAT(saved, testing::HasSubstr("\n# --input_features=agz\n"));
}

TEST_F(FlagFileTest, AMistakeIsNamedWithItsFileAndLine) {
  ExpectUsageError(ImportWith("# 9x9\r\n\r\n--board_sise=9"),
                   "my.flags: line 3: unknown flag --board_sise; did you mean --board_size?");
  ExpectUsageError(ImportWith("--exampel=1"), "did you mean --example?");
  ExpectUsageError(ImportWith("Tonight's settings\n--json"), "a comment starts with #");
  ExpectUsageError(ImportWith("\n--board_size=4"), "my.flags: line 2: --board_size must be");
  ExpectUsageError(ImportWith("--board_size"), "line 1: --board_size needs a value");
  ExpectUsageError(ImportWith("--output_dir=a --json"), "line 1: put --json on a line of its own");
  ExpectUsageError(ImportWith("--output_dir=\"a"), "line 1: the closing quote is missing");
  ExpectUsageError(ImportWith("\xff\xfe-"), "my.flags: the file is in UTF-16");
  ExpectUsageError(ImportWith("--flagfile=" + (dir_ / "my.flags").string()), "include itself");
  ExpectUsageError(ImportWith(std::string(2 << 20, '#')), "my.flags: the file is larger than");
  ExpectUsageError({"import", "--flagfile", dir_ / "missing"}, "missing: cannot open");
}

TEST_F(FlagFileTest, SavedSettingsRepeatACommandButNeverInItsOldRun) {
  const Path run = dir_ / " it's \"odd\" #1\n--json \\n ";
  const Path game = dir_ / "game.sgf";
  ASSERT_EQ(test::Kifumill({"import", "--base_dir", run, "--seed=3", game}).status, 0);
  const std::vector<Path> before = test::FilesUnder(run);
  const Path saved = test::FilesUnder(run / "settings").at(0);
  test::Write(dir_ / "older.flags",
              "# Settings of 'kifumill import', format 1, saved by version 0.1.0.\n"
              "--base_dir=/dev/null/old\n--seed=3\n");

  for (const Path& file : {saved, dir_ / "older.flags"}) {
    ExpectUsageError({"import", "--flagfile", file, game}, "give --base_dir");
    remove_all(dir_ / "new");
    EXPECT_EQ(
        test::Kifumill({"import", "--base_dir", dir_ / "new", "--flagfile", file, game}).status, 0);
    EXPECT_THAT(test::FilesUnder(dir_ / "new/settings"),
                testing::ElementsAre(dir_ / "new/settings" / saved.filename()));
  }
  EXPECT_EQ(test::FilesUnder(run), before);
}

}  // namespace
}  // namespace kifumill::cli
