#include "tests/support/process.h"
#include "tests/support/tiny_network.h"

namespace kifumill::cli {
namespace {

test::Outcome GtpSession(std::string_view input) {
  const test::TempDir dir;
  return test::Kifumill({"gtp", "--model", test::WriteTinyModel(dir / "a.minigo"), "--threads=2",
                         "--num_readouts=64", "--precision=fp32", "--cache_size_mb=1"},
                        input);
}

TEST(GtpCommand, WritesNothingButRepliesAndStopsAtQuit) {
  const test::Outcome run = GtpSession("1 boardsize 5\r\n\n2 genmove b\nfly\nquit\nname\n");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, testing::MatchesRegex(
                           "=1 \n\n=2 ([A-E][1-5]|pass)\n\n\\? unknown command\n\n= \n\n"));
}

TEST(GtpCommand, WithoutAModelPlaysWithTheBuiltInOne) {
  const test::Outcome run =
      test::Kifumill({"gtp", "--num_readouts=8", "--threads=1", "--seed=1"}, "genmove b\n");
  EXPECT_THAT(run.err, testing::HasSubstr("built-in"));
  EXPECT_THAT(run.out, testing::MatchesRegex("= [C-G][3-7]\n\n"));

  const test::TempDir empty_run;
  EXPECT_THAT(test::Kifumill({"gtp", "--base_dir", empty_run.path()}).err,
              testing::HasSubstr("there is no model here"));
}

TEST(GtpCommand, OutlivesAnEndlessLineAndAnswersAnUnfinishedOne) {
  EXPECT_EQ(GtpSession("name " + std::string(1 << 20, 'x') + "\nname").out,
            "? the line is longer than 65536 bytes\n\n= kifumill\n\n");
}

TEST(GtpCommand, AnalysisEndsAtTheNextCommandOrTheEndOfInput) {
  const test::Outcome run = GtpSession("lz-analyze b 2147483647\nname\nlz-analyze 1\n");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out,
              testing::MatchesRegex("=\ninfo move .*\n\n= kifumill\n\n=\ninfo move .*\n\n"));
}

}  // namespace
}  // namespace kifumill::cli
