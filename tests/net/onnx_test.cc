// tests/onnx/ checks the numbers, with ONNX Runtime.

#include "core/function.h"
#include "core/ops.h"
#include "net/onnx/translation.h"
#include "onnx/onnx.pb.h"
#include "store/models.h"
#include "tests/support/tiny_network.h"

namespace kifumill::net {
namespace {

onnx::ModelProto ExportedAsOnnx(const Architecture& architecture) {
  const test::TempDir folder;
  Network network(architecture, 1);
  ExportModel(network, folder / "model.onnx");
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(test::Read(folder / "model.onnx")));
  return model;
}

int64_t CountOps(const onnx::ModelProto& model, const std::string& op) {
  return std::ranges::count(model.graph().node(), op, &onnx::NodeProto::op_type);
}

TEST(Onnx, KeepsMinigosNamesAndLeavesTheBatchOpen) {
  const onnx::ModelProto model = ExportedAsOnnx(test::TinyArchitecture());
  const onnx::GraphProto& graph = model.graph();
  ASSERT_EQ(graph.input_size(), 1);
  ASSERT_EQ(graph.output_size(), 2);
  EXPECT_EQ(graph.input(0).name(), "pos_tensor");
  EXPECT_EQ(graph.output(0).name(), "policy_output");
  EXPECT_EQ(graph.output(1).name(), "value_output");
  EXPECT_EQ(graph.input(0).type().tensor_type().shape().dim(0).dim_param(), "batch");
}

TEST(Onnx, TransposesOnlyAtTheTrunksEnds) {
  Architecture architecture = test::TinyArchitecture();
  architecture.trunk_layers = 3;
  EXPECT_EQ(CountOps(ExportedAsOnnx(architecture), "Conv"), 9);
  EXPECT_EQ(CountOps(ExportedAsOnnx(architecture), "Transpose"), 3);
  architecture.layout = go::Layout::kNchw;
  EXPECT_EQ(CountOps(ExportedAsOnnx(architecture), "Transpose"), 0);
}

TEST(Onnx, NamesAnOpThatItCannotTranslate) {
  const go::InputFormat input = {5};
  const auto body = [](const core::Values& planes) {
    return core::Values{Relu(planes[0]), core::Apply("L2Loss", {planes[0]})[0]};
  };
  const Model model = {
      .input = input,
      .graph = core::TraceGraph(body, {{kInputName, InputSpec(input, go::Layout::kNhwc)}},
                                {kPolicyName, kValueName})};
  EXPECT_ERROR(TranslateToOnnx(model), "\"value_output\" (L2Loss): this op has no translation");
}

TEST(Backend, WhatIsNotThereIsAnErrorAndNoModelsFault) {
  const test::TempDir folder;
  test::WriteTinyModel(folder / "000001-tiny.minigo");
  const auto follow = [&](const InferenceOptions& options) {
    return store::ModelFollower(folder.path(), options);
  };
  EXPECT_ERROR(follow({.provider = Provider::kCuda}), "only the backend onnxruntime");
  EXPECT_ERROR(follow({.precision = Precision::kInt8, .backend = BackendKind::kOnnxRuntime}),
               "int8");
}

TEST(Backend, RunsOnOnnxRuntimeOrSaysHowToBuildIt) {
  const test::TempDir folder;
  test::WriteTinyModel(folder / "000001-tiny.minigo");
  try {
    const store::ModelFollower follower(folder.path(), {.backend = BackendKind::kOnnxRuntime});
    EXPECT_EQ(follower.model()->kernel(), "onnxruntime-cpu-fp32");
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("-DKIFUMILL_ONNXRUNTIME=ON"));
  }
}

}  // namespace
}  // namespace kifumill::net
