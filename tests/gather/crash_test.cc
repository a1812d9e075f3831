// Breaks the commit protocol at every step in turn, those inside SQLite included.

#include <glog/logging.h>

#include "base/atomic_file.h"
#include "base/files.h"
#include "gather/gatherer.h"
#include "tests/support/fragile_disk.h"
#include "tests/support/games.h"

namespace kifumill::gather {
namespace {

constexpr int64_t kForEver = int64_t{1} << 40;

struct Fault {
  std::string name;
  int64_t steps;  // That fail.
  // Of unsynced writes. 1 is a killed process, and less a power cut.
  double survival = 1;
  bool restart = true;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

// A run that Minigo began, with games of two models that wait.
class CrashingRun {
 public:
  CrashingRun() {
    run_.AddGame("0-old/minigo", 2);
    WriteFileAtomically(run_.directory().chunks() / "0-old-0.tfrecord.zz", GameBytes({1, 0}),
                        disk_);
    WriteFileAtomically(run_.directory().gathered_list(), "data/selfplay/0-old/minigo.tfrecord.zz",
                        disk_);
    run_.AddGame("0-old/a", 3);
    run_.AddGame("1-new/a", 3);  // Early enough for a poll to take it without holding it.
    run_.AddGame("1-new/b", 3);
    run_.AddGame("1-new/hour/c", 4);
    disk_.Wait(10);
  }

  test::FragileDisk& disk() { return disk_; }
  const TestRun& run() const { return run_; }

  Gatherer& gatherer() {
    if (!gatherer_) gatherer_.emplace(run_.options(3));
    return *gatherer_;
  }

  // Returns false if `work` ended before the fault.
  bool Suffer(const Fault& fault, int64_t step, const std::function<void()>& work) {
    const int64_t start = disk_.steps();
    disk_.FailSteps(step, fault.steps);
    test::ErrorOf(work);
    if (fault.restart) gatherer_.reset();
    const bool struck = disk_.steps() > start + step;
    disk_.Heal();
    NoteChunks();
    if (fault.survival < 1) disk_.CutPower(fault.survival, Random(step));
    NoteChunks();
    return struck;
  }

  // Whatever a trainer could see must be whole, and must come back the same.
  void NoteChunks() {
    for (const auto& [name, ids] : run_.Chunks()) {
      EXPECT_EQ(seen_.emplace(name, ids).first->second, ids) << name << " changed";
    }
  }

  void ExpectFullRecovery() {
    run_.AddGame("1-new/later", 2);
    gatherer().Flush();
    gatherer_.reset();
    disk_.CutPower(0, Random(0));
    NoteChunks();
    EXPECT_EQ(run_.Chunks(), seen_);
    EXPECT_EQ(run_.Gathered(), run_.played());
    EXPECT_THAT(run_.ListedGames(), testing::ElementsAre("data/selfplay/0-old/a.tfrecord.zz",
                                                         "data/selfplay/0-old/minigo.tfrecord.zz",
                                                         "data/selfplay/1-new/a.tfrecord.zz",
                                                         "data/selfplay/1-new/b.tfrecord.zz",
                                                         "data/selfplay/1-new/hour/c.tfrecord.zz",
                                                         "data/selfplay/1-new/later.tfrecord.zz"));
  }

 private:
  test::FragileDisk disk_;
  TestRun run_{disk_};
  std::optional<Gatherer> gatherer_;
  std::map<std::string, Ids> seen_;
};

class EveryStep : public testing::TestWithParam<Fault> {
 protected:
  EveryStep() { FLAGS_minloglevel = google::GLOG_ERROR; }
  ~EveryStep() override { FLAGS_minloglevel = google::GLOG_INFO; }

  // Calls `attempt` with each step until it returns false, and returns the number of steps.
  static int64_t ForEachStep(const std::function<bool(int64_t)>& attempt) {
    for (int64_t step = 0;; ++step) {
      SCOPED_TRACE(fmt::format("step {}", step));
      if (!attempt(step) || HasFailure()) return step;
    }
  }
};

TEST_P(EveryStep, OfGatheringLosesAndDoublesNothing) {
  const int64_t steps = ForEachStep([](int64_t step) {
    CrashingRun run;
    // The poll splits a game between a chunk and the backlog, and the flush takes the rest.
    const bool struck = run.Suffer(GetParam(), step, [&] {
      run.gatherer().Poll();
      run.gatherer().Flush();
    });
    run.ExpectFullRecovery();
    return struck;
  });
  RecordProperty("steps", static_cast<int>(steps));
  EXPECT_GT(steps, 300);
}

TEST_P(EveryStep, OfPruningRemovesAModelWholeOrNotAtAll) {
  const int64_t steps = ForEachStep([](int64_t step) {
    CrashingRun run;
    run.gatherer().Flush();
    const bool struck = run.Suffer(GetParam(), step,
                                   [&] { run.gatherer().Prune(std::array{std::string("0-old")}); });
    EXPECT_EQ(run.gatherer().Flush().examples, 0);
    const bool pruned = !run.disk().Stat(run.run().GamePath("0-old/a"));
    EXPECT_EQ(run.run().Gathered(),
              pruned ? (Ids{0, 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}) : run.run().played());
    return struck;
  });
  EXPECT_GT(steps, 20);
}

INSTANTIATE_TEST_SUITE_P(Faults, EveryStep,
                         testing::Values(Fault{"OneError", 1, 1, false},
                                         Fault{"FullDiskOrKill", kForEver},
                                         Fault{"PowerCut", kForEver, 0},
                                         Fault{"PowerCutKeepingSome", kForEver, 0.5}),
                         testing::PrintToStringParamName());

// What the first crash left unsynced is still unsynced when the second comes.
TEST(Recovery, SurvivesAPowerCutOfItsOwn) {
  FLAGS_minloglevel = google::GLOG_ERROR;
  Random random(1);
  for (int trial = 0; trial < 100 && !HasFailure(); ++trial) {
    SCOPED_TRACE(fmt::format("trial {}", trial));
    CrashingRun run;
    const auto flush = [&] { run.gatherer().Flush(); };
    run.Suffer({"", kForEver}, random.Below(400), flush);
    run.Suffer({"", kForEver, trial % 2 * 0.5}, random.Below(200), flush);
    run.ExpectFullRecovery();
  }
  FLAGS_minloglevel = google::GLOG_INFO;
}

}  // namespace
}  // namespace kifumill::gather
