#include "train/learner.h"

#include <cmath>
#include <limits>

#include "core/ops.h"
#include "net/first_layer.h"
#include "preprocessing/record_reader.h"
#include "tests/support/tiny_network.h"
#include "train/growth.h"

namespace kifumill::train {
namespace {

class LearnerTest : public testing::Test {
 protected:
  Batch WholeBatch() const {
    std::vector<Sample> samples;
    samples.reserve(examples_.size());
    for (const preprocessing::Example& example : examples_)
      samples.emplace_back(example, architecture_);
    return {architecture_, samples};
  }
  // Of the first of `steps` steps and the last.
  std::pair<Losses, Losses> Train(Learner& learner, int steps) const {
    const Batch batch = WholeBatch();
    std::pair<Losses, Losses> losses;
    losses.first = losses.second = learner.Step(batch);
    while (--steps > 0) losses.second = learner.Step(batch);
    return losses;
  }
  std::pair<Losses, Losses> Train(int steps) const {
    Learner learner(architecture_, options_);
    return Train(learner, steps);
  }
  // What the loss has beside its two main terms.
  static double Extra(const Losses& losses) { return losses.total - losses.policy - losses.value; }

  std::vector<preprocessing::Example> Examples() const {
    std::vector<preprocessing::Example> examples;
    for (const go::Point stone : {1, 5, 8, 23}) {
      const Path chunk = test::WriteTinyChunk(dir_ / "a.tfrecord.zz", 1, stone < 6 ? 1 : -1, stone);
      examples.push_back(preprocessing::ReadExamples(chunk)[0]);
    }
    return examples;
  }

  test::TempDir dir_;
  net::Architecture architecture_ = test::TinyArchitecture();
  std::vector<preprocessing::Example> examples_ = Examples();
  LearnerOptions options_ = {.loss = {.l2 = 0}, .precision = Precision::kFp32, .seed = 1};
};

TEST_F(LearnerTest, EveryOptimizerLearnsAndResumesExactly) {
  for (const std::string& name : OptimizerNames()) {
    SCOPED_TRACE(name);
    options_.optimizer.name = name;
    Learner learner(architecture_, options_);
    const Losses first = Train(learner, 3).first;
    learner.network().Save(dir_ / "net");
    Learner resumed(core::Checkpoint(dir_ / "net"), {}, options_);
    const Losses last = Train(learner, 5).second;
    EXPECT_LT(last.total, first.total);
    EXPECT_EQ(Train(resumed, 5).second.total, last.total);
  }
}

TEST_F(LearnerTest, PartitionsAndThreadsDoNotChangeTheResult) {
  const double plain = Train(4).second.total;
  options_.partitions = 3;
  options_.threads = 2;
  EXPECT_NEAR(Train(4).second.total, plain, 1e-4);
}

TEST_F(LearnerTest, MomentumWithoutAGradientDecaysToZeroAndNotToSlowSubnormals) {
  options_.optimizer.name = "momentum";
  options_.threads = 2;
  Learner learner(architecture_, options_);
  std::vector<core::Variable> slots = learner.network().store().variables();
  std::erase_if(slots, [](const auto& slot) { return !slot.name().ends_with("/Momentum"); });
  for (const core::Variable& slot : slots) {
    slot.Assign(slot.Read() + std::numeric_limits<float>::min());
  }
  Train(learner, 1);
  int zeros = 0;
  for (const core::Variable& slot : slots) {
    const core::Tensor momentum = slot.value();
    for (const float element : momentum.values<float>()) {
      ASSERT_NE(std::fpclassify(element), FP_SUBNORMAL) << slot.name();
      zeros += element == 0;
    }
  }
  EXPECT_GT(zeros, 0);
}

TEST_F(LearnerTest, AccumulationAndClippingHoldTheUpdateBack) {
  options_.optimizer.accumulate_steps = 3;
  const auto [first, third] = Train(3);
  EXPECT_EQ(third.total, first.total);
  EXPECT_LT(Train(4).second.total, first.total - 0.01);
  options_.optimizer = {.clip_norm = 1e-6};
  EXPECT_NEAR(Train(4).second.total, first.total, 1e-4);
}

TEST_F(LearnerTest, ThePenaltyOnGammaShrinksTheScales) {
  EXPECT_NEAR(Extra(Train(1).first), 0, 1e-5);
  options_.loss.gamma_penalty = 0.1;
  const auto [first, last] = Train(10);
  EXPECT_GT(Extra(first), 0.01);
  EXPECT_LT(Extra(last), Extra(first));
}

TEST_F(LearnerTest, TheGraphRegularizerPullsImagesTogether) {
  const auto gap_after_training = [&](double weight) {
    options_.loss.graph_regularizer = weight;
    Learner learner(architecture_, options_);
    Train(learner, 30);
    learner.network().Save(dir_ / "net");
    LearnerOptions measuring = options_;
    measuring.optimizer = {.name = "sgd", .learning_rate = 0};
    measuring.loss.graph_regularizer = 1;
    Learner trained(core::Checkpoint(dir_ / "net"), {}, measuring);
    double gap = 0;
    for (int i = 0; i < 10; ++i) gap += Extra(Train(trained, 1).first);
    return gap;
  };
  EXPECT_LT(gap_after_training(3), gap_after_training(0) / 2);
}

TEST_F(LearnerTest, ThePoolingNetworkLearnsOwnershipWhereExamplesHaveIt) {
  architecture_.pooling = architecture_.value_for_mover = true;
  options_.optimizer = {.name = "muon", .learning_rate = 0.03};
  EXPECT_NEAR(Extra(Train(1).first), 0, 1e-5);

  for (preprocessing::Example& example : examples_) {
    example.ownership.assign(25, -1);
    std::fill_n(example.ownership.begin(), 5, 1);
  }
  Learner learner(architecture_, options_);
  Train(learner, 60);
  const Batch batch = WholeBatch();
  const net::Prediction prediction = learner.network()(batch.planes, net::Mode::kTraining);
  EXPECT_EQ(Sign(prediction.at("ownership")).tensor().ToVector(),
            batch.targets.at("ownership").values.ToVector());
  EXPECT_THAT(prediction.at("lead").tensor().ToVector(),
              testing::Each(testing::FloatNear(-15.0F / 5, 1)));
}

TEST_F(LearnerTest, ATdValueStandsInForTheOutcome) {
  examples_[0].td_value = 0.25;
  EXPECT_THAT(WholeBatch().targets.at("value").values.ToVector(),
              testing::ElementsAre(0.25, 1, -1, -1));
}

TEST_F(LearnerTest, PlanesFromFilesMayHoldMoreThanBits) {
  examples_[1].x[3] = 7;
  EXPECT_EQ(WholeBatch().planes.ToVector()[examples_[0].x.size() + 3], 7);
}

TEST_F(LearnerTest, AStepMovesOnlyThePatternsThatItMeets) {
  architecture_.pattern_embedding = true;
  options_.optimizer.name = "muon";
  options_.loss.l2 = 1e-4;
  options_.partitions = 3;
  Learner learner(architecture_, options_);
  const core::Variable table = learner.network().store().Get("pattern_embeddings");
  EXPECT_EQ(table.partitions(), (core::Shape{3, 1}));
  Train(learner, 1);

  // Dense moments would go on moving the rows of the examples that are gone.
  examples_.resize(1);
  const core::Tensor before = table.value();
  Train(learner, 1);
  const core::Tensor change = Sum(Abs(table.Read() - before), {1}).tensor();
  std::set<int64_t> moved;
  for (int64_t row = 0; row < 22'923; ++row) {
    if (change.data()[row] > 0) moved.insert(row);
  }
  const core::IntList met = net::PatternRows(WholeBatch().planes).tensor().Integers();
  EXPECT_EQ(moved, std::set(met.begin(), met.end()));
}

TEST_F(LearnerTest, ModelsGetTheAverageWhileTrainingGoesOnFromTheLastWeights) {
  options_.average_steps = 4;
  Learner learner(architecture_, options_);
  Train(learner, 40);
  const auto bias = [](net::Network& network) {
    return network.store().Get("dense_2/bias").value().data()[0];
  };
  net::Network earlier = learner.Snapshot();
  Train(learner, 1);
  net::Network averaged = learner.Snapshot();
  EXPECT_NE(bias(averaged), bias(learner.network()));
  EXPECT_FLOAT_EQ(bias(averaged), 0.75F * bias(earlier) + 0.25F * bias(learner.network()));

  learner.network().Save(dir_ / "net");
  net::Network frozen(core::Checkpoint(dir_ / "net"));
  EXPECT_TRUE(SerializeModel(frozen) == SerializeModel(averaged));
  Learner resumed(core::Checkpoint(dir_ / "net"), {}, options_);
  EXPECT_EQ(Train(resumed, 2).second.total, Train(learner, 2).second.total);
  net::Network ours = learner.Snapshot();
  net::Network theirs = resumed.Snapshot();
  EXPECT_EQ(bias(ours), bias(theirs));
}

TEST_F(LearnerTest, ANewBlockChangesNothingUntilItHasLearnt) {
  architecture_.pooling = true;
  options_.optimizer.name = "muon";
  options_.average_steps = 4;
  Learner learner(architecture_, options_);
  Train(learner, 30);
  const std::unique_ptr<Learner> grown = WithAnotherBlock(learner, options_);
  EXPECT_EQ(grown->architecture().trunk_layers, 2);
  EXPECT_EQ(grown->global_step(), 30);

  const auto averaged_logits = [&](const Learner& of) {
    const Batch batch = WholeBatch();
    return of.Snapshot()(batch.planes, net::Mode::kInference).at("policy").tensor().ToVector();
  };
  EXPECT_EQ(averaged_logits(*grown), averaged_logits(learner));
  EXPECT_EQ(Train(*grown, 1).first.total, Train(learner, 1).first.total);
  Train(*grown, 3);
  Train(learner, 3);
  EXPECT_NE(averaged_logits(*grown), averaged_logits(learner));
}

TEST(Growth, AddsABlockWheneverTheStepsHaveDoubled) {
  const GrowthOptions growth = {.max_blocks = 5, .first_step = 100};
  EXPECT_FALSE(IsDueToGrow(growth, {.trunk_layers = 2, .pooling = true}, 99));
  EXPECT_TRUE(IsDueToGrow(growth, {.trunk_layers = 2, .pooling = true}, 100));
  EXPECT_FALSE(IsDueToGrow(growth, {.trunk_layers = 4, .pooling = true}, 399));
  EXPECT_TRUE(IsDueToGrow(growth, {.trunk_layers = 4, .pooling = true}, 400));
  EXPECT_FALSE(IsDueToGrow(growth, {.trunk_layers = 5, .pooling = true}, 1'000'000));
  EXPECT_FALSE(IsDueToGrow(growth, {.trunk_layers = 2}, 1'000'000));
}

TEST_F(LearnerTest, Bf16FollowsFp32WhereTheCpuHasIt) {
  architecture_.conv_width = 16;
  const double exact = Train(3).second.total;
  options_.precision = Precision::kBf16;
  if (core::SupportsBf16()) {
    const double rounded = Train(3).second.total;
    EXPECT_NEAR(rounded, exact, 0.1);
    EXPECT_NE(rounded, exact);
  }
  options_.path = core::KernelPath::kPortable;
  EXPECT_ERROR(Train(1), "bf16 needs");
}

TEST_F(LearnerTest, NamesTheStepAtWhichNumbersStopBeingFinite) {
  Learner learner(architecture_, options_);
  Train(learner, 2);
  test::SetVariable(learner.network(), "batch_normalization/moving_mean", {NAN});
  EXPECT_ERROR(learner.CheckVariables(), "moving_mean\" is not finite at step 2");
  test::SetVariable(learner.network(), "dense/bias", {NAN});
  EXPECT_ERROR(Train(learner, 1), "the loss is not finite at step 3");
}

}  // namespace
}  // namespace kifumill::train
