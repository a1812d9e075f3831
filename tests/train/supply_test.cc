#include "train/supply.h"

#include <map>

#include <fmt/format.h>

#include "preprocessing/record_writer.h"
#include "store/learnt_chunks.h"
#include "store/owner.h"
#include "tests/support/property.h"
#include "tests/support/testing.h"
#include "tests/support/tiny_network.h"

namespace kifumill::train {
namespace {

// Each example has its number as its value, so that a test can count its draws.
class NumberedRun {
 public:
  static constexpr float kScale = 1 << 16;
  static constexpr int kBatch = 4;

  Path AddChunk(const std::string& name, int examples) {
    Path path = run_.chunks() / (name + ".tfrecord.zz");
    preprocessing::RecordWriter writer(path);
    preprocessing::ExampleCodec codec;
    for (int i = 0; i < examples; ++i) {
      writer.Write(codec.Serialize({.x = std::vector<uint8_t>(25 * 17),
                                    .pi = std::vector<float>(26),
                                    .outcome = static_cast<float>(draws_.size()) / kScale}));
      draws_.push_back(0);
    }
    writer.Commit();
    return path;
  }

  Supply NewSupply(const SupplyOptions& options) const {
    return {run_, test::TinyArchitecture(), options};
  }

  Supply Restarted(const Supply& supply, const SupplyOptions& options) {
    const std::string name = owner_.NextModelName();
    owner_.PublishCheckpoint(name, supply.State());
    Supply restarted = NewSupply(options);
    restarted.Restore(core::Checkpoint(run_.checkpoints() / name));
    return restarted;
  }

  // Draws what is allowed, up to `most` samples.
  void Draw(Supply& supply, int64_t most = 1 << 30) {
    for (int64_t left = std::min(supply.Refresh(), most); left >= kBatch; left -= kBatch) {
      const Batch batch = supply.Draw(kBatch, false, random_);
      for (const float value : batch.targets.at("value").values.values()) {
        ++draws_.at(std::lround(value * kScale));
      }
    }
  }

  double MeanDraws(size_t first, size_t count) const {
    double sum = 0;
    for (const int draws : std::span(draws_).subspan(first, count)) sum += draws;
    return sum / static_cast<double>(count);
  }

  const store::RunDirectory& run() const { return run_; }
  size_t examples() const { return draws_.size(); }

 private:
  test::TempDir dir_;
  store::RunDirectory run_{dir_.path()};
  store::RunOwner owner_{run_};
  Random random_{1};
  std::vector<int> draws_;
};

RC_GTEST_PROP(Supply, GivesEveryPartOfABacklogItsShareOfTheDraws, ()) {
  constexpr int kPart = 20;
  const SupplyOptions options = {.window = {.min_examples = *rc::gen::element(10, 60),
                                            .max_examples = *rc::gen::element(60, 100, 5000)},
                                 .train_ratio = 4};
  const std::string model = *rc::gen::element("000000-import", "000000-bootstrap");
  NumberedRun run;
  for (int index = 0; run.examples() < 300; ++index) {
    run.AddChunk(fmt::format("{}-{}", model, index), kPart * *rc::gen::element(1, 2, 8));
  }
  const size_t backlog = run.examples();
  Supply supply = run.NewSupply(options);
  RC_ASSERT(supply.Refresh() == 4 * static_cast<int64_t>(backlog));
  run.Draw(supply, *rc::gen::element(0, 100, 600));
  if (*rc::gen::arbitrary<bool>()) supply = run.Restarted(supply, options);
  run.Draw(supply);
  RC_ASSERT(supply.samples_trained() == 4 * static_cast<int64_t>(backlog));
  // The newest examples get the rest of their draws as the run goes on.
  for (int later = 1; later <= 10; ++later) {
    run.AddChunk(fmt::format("{:06}-a-0", later), kPart);
    run.Draw(supply);
  }
  for (size_t first = 0; first < backlog; first += kPart)
    RC_ASSERT(run.MeanDraws(first, kPart) > 1);
}

TEST(Supply, KeepsALateImportInTheWindowThroughARestart) {
  const SupplyOptions options = {.window = {40, 40}, .train_ratio = 4};
  NumberedRun run;
  Supply supply = run.NewSupply(options);
  for (int model = 1; model <= 5; ++model) run.AddChunk(fmt::format("{:06}-a-0", model), 20);
  run.Draw(supply);
  run.AddChunk("000000-import-0", 20);
  supply.Refresh();
  supply = run.Restarted(supply, options);
  run.Draw(supply);
  EXPECT_GT(run.MeanDraws(100, 20), 1);
  const std::unordered_set<int64_t> learnt = store::LearntChunks(run.run());
  EXPECT_TRUE(learnt.contains(store::ChunkId("000001-a-0.tfrecord.zz")));
  EXPECT_FALSE(learnt.contains(store::ChunkId("000000-import-0.tfrecord.zz")));
}

TEST(Supply, HurriesRatherThanFallEverFurtherBehind) {
  NumberedRun run;
  Supply supply = run.NewSupply({.window = {40, 40}, .train_ratio = 4});
  for (int model = 1; model <= 200; ++model) {
    run.AddChunk(fmt::format("{:06}-a-0", model), 10);
    run.Draw(supply, 20);  // Half of what they earn.
  }
  EXPECT_LT(supply.chunks().selfplay_queued(), 200);
  for (size_t first = 200; first < 1700; first += 100)
    EXPECT_NEAR(run.MeanDraws(first, 100), 2, 0.7);
}

TEST(Supply, DoesNotReplayWhatAnEarlierTrainerHasHad) {
  NumberedRun run;
  for (int model = 1; model <= 5; ++model) run.AddChunk(fmt::format("{:06}-a-0", model), 20);
  test::WriteTinyModel(run.run().models() / "000006-a.minigo");
  Supply supply = run.NewSupply({.window = {40, 40}, .train_ratio = 4});
  run.Draw(supply);
  EXPECT_EQ(run.MeanDraws(0, 60), 0);
  EXPECT_EQ(run.MeanDraws(60, 40), 4);
}

TEST(Supply, DropsOldChunksAndSkipsBadOnes) {
  NumberedRun run;
  Supply supply = run.NewSupply({.window = {20, 20}, .train_ratio = 2});
  run.AddChunk("1-0", 10);
  run.Draw(supply);
  run.AddChunk("2-0", 10);
  const std::string whole = test::Read(run.AddChunk("3-0", 10));
  test::Write(run.run().chunks() / "4-0.tfrecord.zz", whole.substr(0, whole.size() - 9));
  test::WriteTinyChunk(run.run().chunks() / "5-0.tfrecord.zz", 10, /*outcome=*/0);
  test::WriteTinyChunk(run.run().chunks() / "6-0.tfrecord.zz", 10, /*outcome=*/7);
  run.Draw(supply);
  supply.Refresh();
  EXPECT_EQ(supply.examples_seen(), 40);
  EXPECT_EQ(supply.chunks().skipped(), 2);
  EXPECT_EQ(supply.chunks().window().size(), 20);

  EXPECT_ERROR(Window(test::TinyArchitecture(7)).Read(ListChunks(run.run()).front(), 0, 1),
               "1-0.tfrecord.zz: record 1");
}

TEST(Supply, HasShardsThatDropTheSameChunks) {
  NumberedRun run;
  for (int model = 1; model <= 4; ++model) run.AddChunk(fmt::format("{}-0", model), 5);
  std::vector<int64_t> held;
  for (int shard = 0; shard < 3; ++shard) {
    Supply supply = run.NewSupply(
        {.window = {.min_examples = 10, .max_examples = 10, .shard = shard, .shards = 3},
         .train_ratio = 6});
    run.Draw(supply, 120 / 3);
    held.push_back(supply.chunks().window().size());
  }
  EXPECT_THAT(held, testing::ElementsAre(4, 4, 2));
}

TEST(Supply, HoldsNoMoreOfALargeChunkThanItsLimit) {
  NumberedRun run;
  Supply supply = run.NewSupply({.window = {5, 10}});
  run.AddChunk("1-0", 500);
  run.Draw(supply, 1000);
  EXPECT_LE(supply.chunks().window().size(), 10);
  EXPECT_EQ(supply.examples_seen(), 500);
}

TEST(Supply, CountsAChunkOnceThatCouldNotBeReadOrWasAway) {
  NumberedRun run;
  const Path& base = run.run().base();
  Supply supply = run.NewSupply({});
  const Path chunk = run.AddChunk("1-0", 20);
  rename(chunk, base / "elsewhere.tfrecord.zz");
  create_symlink(base / "mounted.tfrecord.zz", chunk);
  supply.Refresh();
  EXPECT_THAT(supply.chunks().trouble(), testing::HasSubstr("cannot open"));
  rename(base / "elsewhere.tfrecord.zz", base / "mounted.tfrecord.zz");
  supply.Refresh();
  EXPECT_EQ(supply.chunks().trouble(), "");
  rename(run.run().chunks(), base / "away");
  supply.Refresh();
  rename(base / "away", run.run().chunks());
  supply.Refresh();
  EXPECT_EQ(supply.examples_seen(), 20);
  EXPECT_EQ(supply.chunks().window().size(), 20);
}

}  // namespace
}  // namespace kifumill::train
