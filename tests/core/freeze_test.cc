#include "core/freeze.h"

#include "core/graph_def.h"
#include "core/variable.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

TEST(Freeze, TurnsVariablesIntoConstantsAndDropsUpdates) {
  const Variable table("table", Counting({4, 2}), {3});
  const Variable calls("calls", Tensor::Scalar(0));
  const auto body = [&](const Values& ids) {
    calls.AssignAdd(1);
    return Values{table.Gather(ids[0]) + Sum(table)};
  };
  const Graph graph = TraceGraph(body, {{"ids", {DType::kInt32, {kUnknown}}}}, {"y"});
  const Graph frozen = Freeze(graph);
  table.Assign(Uniform({4, 2}));
  EXPECT_EQ(Text(RunReference(frozen, {Ints({3})})[0]), "float32[1,2]{34, 35}");
  EXPECT_EQ(Text(calls), "int32[]{0}");
  EXPECT_EQ(frozen.TensorName(frozen.outputs()[0]), "y:0");
  EXPECT_ERROR(WriteSavedModel(graph, "unwritten"), "freeze the variable");
}

TEST(Freeze, RefusesAVariableInsideABranch) {
  const Variable v("v", Tensor::Scalar(0.0F));
  const auto body = [&](const Values& x) {
    return Cond(x[0] > 0, [&] { return Values{v}; }, [&] { return x; });
  };
  EXPECT_ERROR(Freeze(TraceGraph(body, {{"x"}})), "cannot be frozen");
}

TEST(Freeze, OptimizingFoldsAndKeepsTheResult) {
  const auto normalize = [](const Value& x) {
    return BatchNorm(x, Uniform({3}, 2), Uniform({3}, 3), Uniform({3}, 4), Uniform({3}, 5, 0.5),
                     1e-3);
  };
  const auto body = [&](const Values& x) {
    const Value image = Transpose(Transpose(Identity(x[0]), {0, 3, 1, 2}), {0, 2, 3, 1});
    return Values{normalize(Relu(normalize(Conv2D(image, Tanh(Uniform({3, 3, 2, 3}))))))};
  };
  const Graph graph = TraceGraph(body, {{"x", {DType::kFloat32, {kUnknown, 4, 4, 2}}}}, {"y"});
  const Graph optimized = OptimizeForInference(graph);
  std::vector<std::string> ops = OpsOf(optimized);
  std::erase(ops, "Const");
  EXPECT_THAT(ops, ElementsAre("Placeholder", "Conv2D", "BiasAdd", "Relu", "Mul", "BiasAdd"));
  EXPECT_EQ(optimized.TensorName(optimized.outputs()[0]), "y:0");
  const Tensor x = Uniform({2, 4, 4, 2});
  ExpectClose(RunReference(optimized, {x})[0], RunReference(graph, {x})[0]);
}

TEST(Freeze, InfersShapesFromTheInputs) {
  const auto flatten = [](const Values& x) {
    return Apply("Reshape", {x[0], Stack({Gather(ShapeOf(x[0]), 0) * 3})});
  };
  const Graph graph = TraceGraph(flatten, {{"x", {DType::kFloat32, {kUnknown, 3}}}});
  const Graph sized = InferShapes(graph, {{DType::kFloat32, {5, 3}}});
  EXPECT_EQ(Format(sized.spec(sized.outputs()[0])), "float32[15]");
  EXPECT_ERROR(InferShapes(graph, {{DType::kFloat32, {5, 4}}}), "takes float32[?,3]");
}

}  // namespace
}  // namespace kifumill::core
