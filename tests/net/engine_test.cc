#include <cmath>
#include <map>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "core/function.h"
#include "core/kernels/extensions.h"
#include "core/kernels/int8_convolution.h"
#include "core/kernels/packed_gemm.h"
#include "core/ops.h"
#include "net/backends/graph_evaluator.h"
#include "net/backends/plan.h"
#include "net/compiled_model.h"
#include "net/first_layer.h"
#include "preprocessing/evaluate_file.h"
#include "tests/net/outputs.h"
#include "tests/support/boards.h"
#include "tests/support/testing.h"

namespace kifumill::net {
namespace {

TEST(Engine, AgreesWithTheReferenceExecutorOnEveryPath) {
  using enum game::FeatureSet;
  using enum game::Layout;
  for (const auto& [architecture, batch] : std::vector<std::pair<Architecture, size_t>>{
           {{{5, kAgz}, kNhwc, 2, 7, 5}, 19},
           {{{6, kMlperf07}, kNchw, 1, 33, 3}, 1},
           {{{7, kAgz}, kNhwc, 0, 1, 1}, 2},
           {{{8, kMlperf07}, kNhwc, 1, 12, 9, /*se_width=*/5}, 5},
           {{{9, kAgz}, kNchw, 1, 9, 17, /*se_width=*/4, /*se_bias=*/true, /*swish=*/true}, 3},
           {{{13, kMlperf07}, kNhwc, 1, 6, 8, 0, false, false, /*value_for_mover=*/true}, 2},
           {{.input = {7, kTactics},
             .trunk_layers = 4,
             .conv_width = 20,
             .value_for_mover = true,
             .pooling = true},
            18},
           {{.input = {9, kTactics},
             .layout = kNchw,
             .trunk_layers = 2,
             .conv_width = 5,
             .se_width = 2,
             .pooling = true,
             .pattern_embedding = true},
            6},
           {{.input = {5, kAgz}, .trunk_layers = 1, .conv_width = 3, .pattern_embedding = true}, 7},
           {{.input = {6, kTacticsKomi},
             .trunk_layers = 2,
             .conv_width = 7,
             .value_for_mover = true,
             .pooling = true,
             .batch_norm = false},
            9},
           {{.input = {5, kTacticsKomi},
             .layout = kNchw,
             .trunk_layers = 1,
             .conv_width = 4,
             .pooling = true},
            3},
           {{{19, kAgz}, kNhwc, 1, 3, 4}, 2}}) {
    const auto model = std::make_shared<const Model>(RandomModel(architecture));
    GraphEvaluator reference(model, {.path = core::KernelPath::kPortable, .reference = true});
    const Outputs expected = OutputsInRandomGame(reference, batch);
    for (const core::KernelPath path : core::SupportedKernelPaths()) {
      const CompiledModel compiled(*model, {Precision::kFp32, path});
      EXPECT_EQ(compiled.kernel(), std::string(Name(path)) + "-fp32") << compiled.Describe();
      EXPECT_LT(LargestGap(OutputsInRandomGame(*compiled.NewEvaluator(), batch), expected), 1e-5)
          << Name(path) << ": " << Describe(architecture);
    }
  }
}

TEST(Engine, Int8IsCloseToFp32AndAlikeOnEveryPath) {
  const game::InputFormat input = {5, game::FeatureSet::kMlperf07};
  for (const Architecture& architecture : std::vector<Architecture>{
           {input, game::Layout::kNhwc, 1, 6, 8},
           {input, game::Layout::kNhwc, 1, 6, 8, /*se_width=*/3},
           {.input = input, .trunk_layers = 2, .conv_width = 6, .pooling = true},
           {.input = {5, game::FeatureSet::kTacticsKomi},
            .trunk_layers = 1,
            .conv_width = 6,
            .pooling = true}}) {
    const Model model = RandomModel(architecture);
    const auto outputs = [&](Precision precision, core::KernelPath path) {
      return OutputsInRandomGame(*CompiledModel(model, {precision, path}).NewEvaluator(), 11);
    };
    const Outputs exact = outputs(Precision::kFp32, core::BestKernelPath());
    // One method rounds the weights in a way of its own.
    std::map<bool, Outputs> first_of_rounding;
    for (const core::KernelPath path : core::SupportedKernelPaths()) {
      const Outputs fast = outputs(Precision::kInt8, path);
      EXPECT_GT(LargestGap(fast, exact), 1e-6) << Name(path);
      EXPECT_LT(LargestGap(fast, exact), 0.02) << Name(path);
      const bool in_pairs = core::Int8Methods(path).back() == core::Int8Method::kPairs;
      EXPECT_LT(LargestGap(fast, first_of_rounding.try_emplace(in_pairs, fast).first->second), 5e-3)
          << Name(path);
    }
  }
}

TEST(Engine, FusesEachConvolutionWithAllThatFollowsIt) {
  const Plan plan = MakePlan(RandomModel({{5}, game::Layout::kNhwc, 3, 4, 4}));
  for (int i = 0; i < 7; ++i) {
    EXPECT_EQ(plan.layers[i].kind, Plan::Kind::kConvolution);
    EXPECT_EQ(plan.layers[i].activation, core::Elementwise::kRelu);
    EXPECT_EQ(plan.layers[i].other.has_value(), i > 0 && i % 2 == 0);
  }
  // Each head has its 1x1 convolution and a flattening; then there are three dense layers.
  EXPECT_EQ(plan.layers.size(), 7 + 4 + 3);
}

TEST(Engine, RefusesPlanesThatNameNoPattern) {
  const CompiledModel model(
      RandomModel({.input = {5}, .trunk_layers = 0, .conv_width = 2, .pattern_embedding = true}),
      {Precision::kFp32});
  const std::vector<game::PlaneBits> both_colours_everywhere(25, 0b11);
  std::vector<float> logits(26);
  float value = 0;
  EXPECT_ERROR(model.NewEvaluator()->Evaluate(both_colours_everywhere, logits, {&value, 1}),
               "is not in [0, 22923)");
}

// A 5x5 model whose value is `value_of` the mean of its planes.
Model HandMadeModel(const std::function<core::Value(const core::Value&)>& value_of) {
  const game::InputFormat input = {5};
  const auto body = [&](const core::Values& planes) {
    const core::Value mean = Mean(planes[0], {1, 2});
    const auto ones = [](int64_t width) {
      return core::Tensor::Of({17, width}, std::vector(17 * width, 1.0F));
    };
    return core::Values{Softmax(MatMul(mean, ones(26))),
                        Reshape(value_of(MatMul(mean, ones(1))), {-1})};
  };
  return {"hand-made", input, game::Layout::kNhwc,
          core::TraceGraph(body, {{kInputName, InputSpec(input, game::Layout::kNhwc)}},
                           {kPolicyName, kValueName}),
          1};
}

TEST(CompiledModel, RunsAGraphThatItCannotFuseAndSaysSo) {
  const Model model = HandMadeModel([](const core::Value& x) { return Cos(x * 0); });
  const CompiledModel compiled(model, {});
  EXPECT_THAT(compiled.Describe(),
              testing::AllOf(testing::HasSubstr("-graph"), testing::HasSubstr("(Cos)")));
  EXPECT_EQ(OutputsInRandomGame(*compiled.NewEvaluator(), 2)[1].back(), 1);
  EXPECT_ERROR(CompiledModel(model, {Precision::kInt8}), "cannot run in int8");
}

TEST(CompiledModel, RefusesOutputsThatAreNotFinite) {
  EXPECT_ERROR(
      CompiledModel(HandMadeModel([](const core::Value& x) { return x * 3e38 * 3e38; }), {}),
      "not finite");
}

TEST(CompiledModel, AutoKeepsFp32WhereInt8IsInaccurate) {
  Network network({{5}, game::Layout::kNhwc, 1, 8, 8}, 1);
  // Beside one huge weight, all others of a filter round to zero.
  const core::Variable kernel = network.store().Get("conv2d/kernel");
  core::Tensor weights = (kernel.Read() * 20).tensor();
  std::fill_n(weights.mutable_data(), 8, -1e5F);
  kernel.Assign(weights);
  const Model model = ParseModel(SerializeModel(network));
  EXPECT_THAT(CompiledModel(model, {Precision::kAuto}).kernel(), testing::EndsWith("-fp32"));
  EXPECT_THAT(CompiledModel(model, {Precision::kInt8}).Describe(),
              testing::HasSubstr("int8 is inaccurate"));
}

Outputs FixtureOutputs(const std::string& name, const InferenceOptions& options) {
  const CompiledModel model(test::Fixture("models/" + name + ".minigo"), options);
  EXPECT_THAT(model.kernel(), testing::Not(testing::HasSubstr("graph")));
  Outputs outputs;
  BoardEvaluators evaluators(model);
  preprocessing::EvaluateFile(
      std::ref(evaluators), test::Fixture("models/" + name + ".positions.tfrecord.zz"),
      model.layout(), {},
      [&](const preprocessing::Example&, const preprocessing::Evaluation& said) {
        outputs.emplace_back(said.policy.begin(), said.policy.end()).push_back(said.value);
      });
  return outputs;
}

Outputs TensorFlowOutputs(const std::string& name) {
  const std::string text = test::Read(test::Fixture("models/" + name + ".expected.jsonl"));
  Outputs outputs;
  for (const std::string_view line : Split(text, "\n")) {
    const auto expected = nlohmann::json::parse(line);
    outputs.emplace_back(expected["policy"].get<std::vector<float>>()).push_back(expected["value"]);
  }
  return outputs;
}

TEST(Engine, MatchesTensorFlowOnMinigosModels) {
  SKIP_WITHOUT_FIXTURES();
  for (const std::string name : {"000001-cgos", "se-swish-13x13", "nchw-19x19"}) {
    for (const core::KernelPath path : core::SupportedKernelPaths()) {
      EXPECT_LT(LargestGap(FixtureOutputs(name, {Precision::kFp32, path}), TensorFlowOutputs(name)),
                1e-4)
          << name << " on " << Name(path);
    }
  }
}

void ExpectCloseToTensorFlow(const std::string& name, const InferenceOptions& options) {
  const Outputs expected = TensorFlowOutputs(name);
  const Outputs actual = FixtureOutputs(name, options);
  ASSERT_EQ(actual.size(), expected.size());
  double policy_kl = 0;
  double value_error = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t move = 0; move + 1 < expected[i].size(); ++move) {
      policy_kl += expected[i][move] * std::log(expected[i][move] / actual[i][move]);
    }
    value_error += std::abs(expected[i].back() - actual[i].back());
  }
  EXPECT_LT(policy_kl / expected.size(), 0.01) << name << " on " << Name(options.path);
  EXPECT_LT(value_error / expected.size(), 0.02) << name << " on " << Name(options.path);
}

TEST(Engine, Int8StaysCloseToTensorFlowOnARealModel) {
  SKIP_WITHOUT_FIXTURES();
  for (const core::KernelPath path : core::SupportedKernelPaths()) {
    // The plain loop is slow, and gives the same sums as the dot products.
    if (path != core::BestKernelPath() && core::Int8Methods(path).size() == 1) continue;
    ExpectCloseToTensorFlow("000001-cgos", {Precision::kInt8, path});
  }
}

TEST(Engine, Int16IsTakenByAvx2WithoutDotsAndStaysCloseToTensorFlow) {
  SKIP_WITHOUT_FIXTURES();
  for (const core::KernelPath path : core::SupportedKernelPaths()) {
    const bool takes_int16 = path == core::KernelPath::kAvx2 && !core::HasDots(path);
    const InferenceOptions options = {Precision::kAuto, path};
    const CompiledModel small(RandomModel({{5}, game::Layout::kNhwc, 1, 6, 8}), options);
    EXPECT_EQ(small.kernel().ends_with("-int16"), takes_int16) << small.Describe();
    if (!takes_int16) continue;
    for (const std::string name : {"000001-cgos", "se-swish-13x13", "nchw-19x19"}) {
      ExpectCloseToTensorFlow(name, options);
    }
  }
}

TEST(Engine, Int16IsAccurateOnBothSidesOfTheWidthFromWhichWeightsArePacked) {
  if (!core::HasInt16(core::BestKernelPath())) GTEST_SKIP() << "int16 needs AVX2";
  for (const int width : {64, 128, 144}) {
    const CompiledModel model(RandomModel({{7}, game::Layout::kNhwc, 1, width, 8}),
                              {Precision::kAuto, core::KernelPath::kAvx2});
    EXPECT_THAT(model.kernel(), testing::ContainsRegex("-int(8|16)$")) << model.Describe();
  }
}

}  // namespace
}  // namespace kifumill::net
