// Slips and faults that must neither damage a run nor end in exit status 0.

#include <csignal>

#include "tests/cli/tiny_run.h"
#include "tests/support/games.h"
#include "tests/support/status_client.h"

namespace kifumill::cli {
namespace {

using testing::HasSubstr;

using FaultTest = TinyRunTest;

TEST_F(FaultTest, AMistypedRatePublishesNothingAndIsNotRemembered) {
  Learn("--board_size=5 --average_steps=0 --optimizer=momentum");
  const std::vector<Path> models = Models();
  const test::Outcome outcome = Try("train --learning_rate=200 --train_ratio=0 --steps=40");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("a lower --learning_rate"));
  EXPECT_EQ(Models(), models);
  EXPECT_EQ(Stored()["learning_rate"], 0.01);
  EXPECT_GT(Do("run --steps=4 --threads=1").json()["generations"], 0);
}

TEST_F(FaultTest, ARunGoesBackOnlyWhenItIsToldTo) {
  Learn("--board_size=5");
  ExpectRefusal("rollback", "--to must be the number of one of these: 0, ");
  const std::string wanted = test::Read(Models().end()[-2]);
  Do(fmt::format("rollback --to={}", Models().size() - 2));
  EXPECT_TRUE(test::Read(Models().back()) == wanted);

  for (const Path& file : test::FilesUnder(run_.checkpoints())) {
    if (file.stem().string().ends_with("-kifumill")) remove(file);
  }
  ExpectRefusal("run", "no checkpoint since 000000-bootstrap is left");
  Do("rollback --to=0");
  Do("run --num_games=2");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They map terabytes.
TEST_F(FaultTest, AThreadThatCannotBeMadeIsAnError) {
  Learn("--board_size=5");
  for (const char* line : {"gather", "train", "run", "selfplay --run_forever"}) {
    Words command = Command(line, {"--threads=512"});
    command.insert(command.begin(), {"sh", "-c", "ulimit -v 500000 && exec \"$@\"", "sh"});
    const test::Outcome outcome = test::Process(command).Wait();
    EXPECT_EQ(outcome.status, 1) << line;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("--threads|out of memory")) << line;
  }
}
#endif

TEST_F(FaultTest, TheTrainerServesItsHealth) {
  Learn("--board_size=5");
  const test::Process trainer(Command("train --listen=0"));
  EXPECT_THAT(test::FetchFrom(trainer, "/healthz"), HasSubstr(" 200 "));
  EXPECT_THAT(test::FetchFrom(trainer, "/metrics"), HasSubstr("\nkifumill_train_step "));
  create_symlink(dir_ / "unmounted", run_.chunks() / "000009-a-0.tfrecord.zz");
  EXPECT_TRUE(test::Eventually(
      [&] { return test::FetchFrom(trainer, "/healthz").find(" 503 ") != std::string::npos; }));
}

TEST_F(FaultTest, ADaemonThatCanUseNoGameSaysSoAndFails) {
  for (int i = 0; i < 10; ++i)
    test::Write(run_.selfplay() / fmt::format("m/{}.tfrecord.zz", i), "?");
  test::Process daemon(Command("gather --interval=10ms --listen=0"));
  EXPECT_TRUE(test::Eventually([&] {
    return test::FetchFrom(daemon, "/healthz").find("no new game is usable") != std::string::npos;
  }));
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Wait().status, 1);
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 1);
}

TEST_F(FaultTest, ADaemonWhoseLockIsTakenStops) {
  test::Process first(Command("gather --interval=10ms --listen=0"));
  ASSERT_THAT(test::FetchFrom(first, "/healthz"), HasSubstr(" 200 "));
  remove(run_.chunks() / "gather.lock");
  Try("gather");
  const test::Outcome outcome = first.Wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("another gather has taken this run over"));
}

TEST_F(FaultTest, GamesThatAreLeftOutUnaskedFailInspectAndStrict) {
  for (int model = 0; model < 52; ++model) {
    test::Write(run_.selfplay() / fmt::format("{}/a.tfrecord.zz", model),
                gather::GameBytes({model}));
  }
  const auto inspect = [&] { return test::Kifumill({"inspect", run_.base()}); };
  EXPECT_THAT(inspect().out, HasSubstr("left out 2 files of old models"));
  EXPECT_EQ(Do("gather").json()["left_out"], 2);
  EXPECT_EQ(Try("gather --strict").status, 1);
  EXPECT_EQ(inspect().status, 1);
  EXPECT_EQ(Do("gather --strict --newest_models=51").json()["examples"], 1);
  EXPECT_EQ(Do("gather --strict").json()["left_out"], 1);
  EXPECT_EQ(inspect().status, 0);
}

TEST_F(FaultTest, ADamagedLedgerNamesTheWayOut) {
  Learn("--board_size=5");
  resize_file(run_.ledger(), file_size(run_.ledger()) / 2);
  ExpectRefusal("gather", "Move it away");
  ExpectRefusal("run --komi=1", "Move it away");
  remove(run_.ledger());
  EXPECT_EQ(Do("gather").json()["examples"], 0);
}

TEST_F(FaultTest, GatherPrunesToo) {
  Learn("--board_size=5 --sgf_pct=1 --min_window=10 --num_games=30");
  test::Write(run_.sgf() / "ballast", std::string(2 << 20, ' '));
  Do("gather --max_disk_mb=1 --window=1");
  EXPECT_FALSE(exists(run_.sgf() / "000000-bootstrap"));
  EXPECT_FALSE(exists(run_.chunks() / "000000-bootstrap-0.tfrecord.zz"));
  EXPECT_EQ(test::Kifumill({"inspect", run_.base()}).status, 0);
}

}  // namespace
}  // namespace kifumill::cli
