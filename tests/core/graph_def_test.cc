#include "core/graph_def.h"

#include "core/variable.h"
#include "proto/graph.pb.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

Graph CubeGraph() {
  return TraceGraph([](const Values& x) { return Values{Pow(x[0], 3)}; },
                    {{"x", {DType::kInt32, {kUnknown}}}});
}

// Adds `step` to x until it reaches 10, and then negates it if it is more than 10.
Graph BranchingGraph() {
  const auto body = [](const Values& x) {
    const Value y = While([](const Values& s) { return s[0] < 10; },
                          [&](const Values& s) { return Values{s[0] + x[1]}; }, {x[0]})[0];
    return Cond(
        y > 10, [&] { return Values{Split(Stack({y, -y}), {1, 1}, 0)[1]}; },
        [&] { return Values{Reshape(y, {1})}; });
  };
  return TraceGraph(body, {{"x"}, {"step"}}, {"y"});
}

proto::GraphDef MessageOf(const Graph& graph) {
  proto::GraphDef def;
  EXPECT_TRUE(def.ParseFromString(ExportGraphDef(graph)));
  return def;
}

Graph ImportMessage(const proto::GraphDef& def) { return ImportGraphDef(def.SerializeAsString()); }

TEST(GraphDef, RoundTrips) {
  EXPECT_EQ(Format(ImportGraphDef(ExportGraphDef(CubeGraph()))), Format(CubeGraph()));
}

TEST(GraphDef, RoundTripsBranchesAndLoops) {
  Graph graph = BranchingGraph();
  for (int trip = 0; trip < 3; ++trip, graph = ImportGraphDef(ExportGraphDef(graph))) {
    const auto run = [&](float step) {
      return Text(RunReference(graph, {Tensor::Scalar(0.0F), Tensor::Scalar(step)})[0]);
    };
    EXPECT_EQ(run(5), "float32[1]{10}");
    EXPECT_EQ(run(4), "float32[1]{-12}");
  }
}

TEST(GraphDef, KeepsTheOrderOfUpdates) {
  const Variable v("v", Tensor::Scalar(0));
  const auto body = [&](const Values&) {
    v.AssignAdd(1);
    return Values{v};
  };
  const Graph graph = ImportGraphDef(ExportGraphDef(TraceGraph(body, {})), {"Identity"});
  EXPECT_THAT(OpsOf(graph), ElementsAre("VarHandleOp", "Const", "AssignAddVariableOp",
                                        "ReadVariableOp", "Identity"));
  EXPECT_ERROR(RunReference(graph, {}), "an imported variable has no value");
}

TEST(GraphDef, ReadsTensorFlowsCube) {
  SKIP_WITHOUT_FIXTURES();
  const Graph graph = ImportGraphDef(test::Read(test::Fixture("core/cube.pb")));
  EXPECT_EQ(Text(RunReference(graph, {Ints({1, 2, 3})})[0]), "int32[3]{1, 8, 27}");
}

TEST(GraphDef, ErrorsNameTheCause) {
  const auto error_with = [](const std::function<void(proto::NodeDef&)>& change) {
    proto::GraphDef def = MessageOf(CubeGraph());
    change(*def.mutable_node(2));
    return test::ErrorOf([&] { ImportMessage(def); });
  };
  EXPECT_EQ(error_with([](auto& pow) { pow.set_op("Zeta"); }),
            "node \"Pow\" has the unknown op \"Zeta\"");
  EXPECT_THAT(error_with([](auto& pow) { pow.set_input(0, "Identity"); }), HasSubstr("a cycle"));
  EXPECT_THAT(error_with([](auto& pow) { pow.set_input(0, "y"); }), HasSubstr("no node \"y\""));
  EXPECT_THAT(error_with([](auto& pow) { pow.set_input(0, "x:1"); }), HasSubstr("no tensor"));
  EXPECT_THAT(error_with([](auto& pow) { pow.set_name("x"); }), HasSubstr("two nodes"));
  EXPECT_THAT(error_with([](auto& pow) { pow.add_input("x"); }), HasSubstr("3 inputs do not fit"));
  EXPECT_ERROR(ImportGraphDef(ExportGraphDef(CubeGraph()).substr(0, 20)), "damaged or cut short");
}

TEST(GraphDef, AFewBytesCannotAskForMuchMemory) {
  proto::GraphDef def = MessageOf(CubeGraph());
  for (auto& attribute : *def.mutable_node(1)->mutable_attr()) {
    if (attribute.key() != "value") continue;
    proto::TensorProto& constant = *attribute.mutable_value()->mutable_tensor();
    constant.clear_tensor_content();
    constant.mutable_tensor_shape()->add_dim()->set_size(190'000'000);
  }
  EXPECT_ERROR(ImportMessage(def), "far more than its file holds");
}

TEST(GraphDef, RefusesTooManyNodesBeforeItHasParsedThemAll) {
  std::string empty_nodes("\x0a\0", 2);
  while (empty_nodes.size() < 200'000) empty_nodes += empty_nodes;
  EXPECT_ERROR(ImportGraphDef(empty_nodes), "more than 100000 nodes");
  while (empty_nodes.size() < 30'000'000) empty_nodes += empty_nodes;
  EXPECT_ERROR(ImportGraphDef(empty_nodes), "nodes take more than");
}

TEST(GraphDef, RefusesAFunctionThatCallsItself) {
  proto::GraphDef def = MessageOf(BranchingGraph());
  proto::FunctionDef& function = *def.mutable_library()->mutable_function(0);
  proto::NodeDef& call = *function.add_node_def();
  call.set_name("again");
  call.set_op(function.signature().name());
  for (const auto& argument : function.signature().input_arg()) call.add_input(argument.name());
  EXPECT_ERROR(ImportMessage(def), "functions nest more than 16 deep");
}

// tests/outside/test_core.py runs that file in TensorFlow.
TEST(GraphDef, OfBranchesAndLoopsIsTheOneThatTensorFlowRuns) {
  const Path checked = test::SourceFile("tests/outside/branching.pb");
  const std::string bytes = ExportGraphDef(BranchingGraph());
  if (test::Read(checked) == bytes) return;
  const Path fresh = Path(::testing::TempDir()) / "branching.pb";
  test::Write(fresh, bytes);
  FAIL() << "the export has changed: copy " << fresh << " to " << checked;
}

}  // namespace
}  // namespace kifumill::core
