#include <csignal>
#include <regex>

#include "base/atomic_file.h"
#include "store/manifest.h"
#include "tests/cli/tiny_run.h"
#include "tests/support/status_client.h"

namespace kifumill::cli {
namespace {

using test::Eventually;
using testing::HasSubstr;

class RemoteTest : public TinyRunTest {
 protected:
  static constexpr std::string_view kToken = "correct-horse-battery";

  RemoteTest() { test::Write(dir_ / "tokens", fmt::format("{} # laptop\n", kToken)); }

  void Bootstrap(std::string_view flags = "") const {
    Do(fmt::format("bootstrap --board_size=5 --trunk_layers=1 --conv_width=8 --seed=1 {}", flags));
  }
  // Starts a command of the run that listens, and returns its URL.
  std::string Serve(std::string_view line, const Words& more) {
    home_.emplace(Command(fmt::format("{} --listen=0 --threads=1", line), more));
    std::smatch url;
    std::string log;
    EXPECT_TRUE(Eventually([&] {
      log = home_->err();
      return std::regex_search(log, url, std::regex(R"(listening on (\S+)\n)"));
    })) << log;
    return url[1];
  }
  Words WorkerCommand(const std::string& url, Words more) const {
    more.insert(more.begin(), {"selfplay", "--server", url, token_flag_, "--threads=1", "--json",
                               "--num_readouts=2", "--base_dir", dir_ / "worker"});
    return test::KifumillCommand(more);
  }
  test::Outcome StopHome() {
    home_->Signal(SIGTERM);
    return home_->Wait();
  }

  const std::string token_flag_ = "--token_file=" + (dir_ / "tokens").string();
  std::optional<test::Process> home_;
};

TEST_F(RemoteTest, TheSpoolOfAReleasedWorkerReachesItsPrunedRun) {
  SKIP_WITHOUT_FIXTURES();
  const Path archive = test::Fixture("released/2ea100a.tar.gz");
  ASSERT_EQ(
      test::Process({"/usr/bin/env", "tar", "-xzf", archive, "-C", dir_.path()}).Wait().status, 0);
  run_ = store::RunDirectory(dir_ / "served-5x5");
  const auto spooled = ExamplesIn(dir_ / "worker");
  ASSERT_FALSE(spooled.empty());
  const std::string url = Serve("gather --max_disk_mb=0", {token_flag_});
  const test::Outcome worker = test::Process(WorkerCommand(url, {"--num_games=1"})).Wait();
  ASSERT_EQ(worker.status, 0) << worker.err;
  EXPECT_EQ(StopHome().status, 0);

  Do("gather --max_disk_mb=0");
  const auto gathered = ExamplesIn(run_.chunks());
  for (const auto& example : spooled) ASSERT_EQ(std::ranges::count(gathered, example), 1);
  Do("train --steps=1");
}

TEST_F(RemoteTest, AWorkerNeedsOnlyTheAddressAndAToken) {
  Bootstrap("--komi=2.5");
  const std::string url = Serve("gather", {token_flag_});
  const test::Outcome worker =
      test::Process(WorkerCommand(url, {"--num_games=8", "--holdout_pct=0.5"})).Wait();
  ASSERT_EQ(worker.status, 0) << worker.err;
  EXPECT_EQ(worker.json()["uploaded"], 8);
  const std::string shown =
      test::FetchFrom(*home_, "/metrics") + test::FetchFrom(*home_, "/status.json");
  EXPECT_THAT(shown, HasSubstr("received_games_total{token=\"laptop\"} 8"));
  EXPECT_THAT(shown, HasSubstr(R"("tokens":[{"name":"laptop","games":8,)"));
  const test::Outcome home = StopHome();
  EXPECT_EQ(home.status, 0);

  Do("gather");
  auto received = ExamplesIn(run_.chunks());
  std::ranges::move(ExamplesIn(run_.holdout()), std::back_inserter(received));
  EXPECT_EQ(received.size(), worker.json()["examples"]);
  for (const auto& example : received) ASSERT_EQ(example.provenance->komi, 2.5);
  EXPECT_EQ(test::FilesUnder(run_.sgf()).size(), 16);
  EXPECT_TRUE(ExamplesIn(dir_ / "worker").empty());

  std::string everything = shown + home.out + home.err + worker.out + worker.err;
  for (const Path& file : test::FilesUnder(dir_.path())) {
    if (file != dir_ / "tokens") everything += test::Read(file);
  }
  EXPECT_EQ(everything.find(kToken), std::string::npos);
}

TEST_F(RemoteTest, AWorkerFollowsTheSettingsAndWaitsWhenTold) {
  Bootstrap();
  const std::string url = Serve("gather --max_games_per_model=2", {token_flag_});
  // Slow games, or thousands of files pile up before the word to wait arrives.
  test::Process worker(WorkerCommand(
      url, {"--run_forever", "--parallel_games=1", "--num_readouts=400", "--holdout_pct=0"}));
  const auto logs = [&](std::string_view text) {
    return Eventually([&] { return worker.err().find(text) != std::string::npos; });
  };
  ASSERT_TRUE(logs("has its 2 games"));

  store::Settings settings = *ReadManifest(run_);
  settings["td_lambda"] = "0.5";
  WriteFileAtomically(run_.manifest(), store::FormatManifest(settings));
  ASSERT_TRUE(logs("have changed"));
  WriteFileAtomically(run_.models() / "000001-new.minigo", test::Read(Models().at(0)));
  ASSERT_TRUE(logs("000001-new has its 2 games"));
  // A stopped worker sends for a few seconds only, which a slow disk may need for a backlog.
  ASSERT_TRUE(Eventually(
      [&] { return FindFiles(dir_ / "worker", preprocessing::IsRecordFileName).empty(); }));
  worker.Signal(SIGTERM);
  const test::Outcome outcome = worker.Wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.json()["uploaded"], outcome.json()["games"]);
  EXPECT_TRUE(ExamplesIn(run_.selfplay() / "000001-new").at(0).td_value);
}

TEST_F(RemoteTest, AWorkerGoesBackWithTheRunToAnOlderModel) {
  Bootstrap();
  const Path newer = run_.models() / "000001-bad.minigo";
  test::Write(newer, test::Read(Models().at(0)));
  const std::string url = Serve("gather", {token_flag_});
  test::Process worker(WorkerCommand(url, {"--run_forever"}));
  ASSERT_TRUE(Eventually([&] { return worker.err().find("000001-bad") != std::string::npos; }));
  std::filesystem::remove(newer);
  EXPECT_TRUE(Eventually([&] { return worker.err().find("000000-boot") != std::string::npos; }));
}

TEST_F(RemoteTest, ACopyOfARunIsToldThatItIsOne) {
  Bootstrap();
  Serve("gather", {token_flag_});
  ASSERT_TRUE(Eventually([&] { return exists(run_.remote() / "id"); }));
  StopHome();
  test::Copy(run_.base(), dir_ / "copy");
  Serve("gather", {token_flag_, "--base_dir", dir_ / "copy"});
  EXPECT_THAT(StopHome().err, HasSubstr("This is a copy of"));
  std::filesystem::remove_all(run_.base());
  Serve("gather", {token_flag_, "--base_dir", dir_ / "copy"});
  EXPECT_THAT(StopHome().err, testing::Not(HasSubstr("copy of")));
}

TEST_F(RemoteTest, RunGathersWhatItsWorkersSent) {
  const std::string url = Serve(fmt::format("run --board_size=5 {}", kTiny), {token_flag_});
  // A spool shares no name with a run, so even this mistake does no harm.
  const test::Outcome worker =
      test::Process(WorkerCommand(url, {"--num_games=4", "--base_dir", run_.base()})).Wait();
  EXPECT_EQ(worker.json()["uploaded"], 4) << worker.err;
  EXPECT_EQ(StopHome().status, 0);
  const nlohmann::json audit = test::Kifumill({"inspect", run_.base(), "--json"}).json();
  EXPECT_TRUE(audit["agrees"] && audit["waiting_files"] == 0) << audit;
}

TEST_F(RemoteTest, AWorkerThatAchievesNothingFailsAndWritesNothing) {
  Bootstrap();
  const std::string url = Serve("gather --interval=1s", {});
  const test::Outcome unwanted = test::Process(WorkerCommand(url, {})).Wait();
  EXPECT_EQ(unwanted.status, 1);
  EXPECT_THAT(unwanted.err, HasSubstr("admits no workers"));
  StopHome();
  const test::Outcome alone = test::Process(WorkerCommand(url, {"--give_up_after=0.1s"})).Wait();
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, HasSubstr("connect"));
  EXPECT_FALSE(exists(dir_ / "worker"));
}

TEST_F(RemoteTest, FlagsThatDoNotFitTogetherAreRefused) {
  Bootstrap();
  ExpectRefusal("gather", "give that too", {token_flag_});
  ExpectRefusal("run --listen=0 --token_file=missing", "missing: cannot open");
  ExpectRefusal("gather --bucket=gs://name", "s3://NAME");
  ExpectRefusal("gather --bucket_chunks", "needs --bucket");
  ExpectRefusal("gather --listen=0", "no usable certificate", {"--tls_cert", dir_ / "tokens"});
  ExpectRefusal("selfplay", "needs --server", {token_flag_});
  ExpectRefusal("selfplay --server=http://localhost:1", "needs --token_file");
  ExpectRefusal("selfplay --server=localhost:1", "must be http://", {token_flag_});
  ExpectRefusal("selfplay --server=http://me:secret@localhost:1", "without a user", {token_flag_});
  ExpectRefusal("selfplay --server=http://localhost:1 --model=m", "does not go", {token_flag_});
}

}  // namespace
}  // namespace kifumill::cli
