#include <thread>

#include "core/device.h"
#include "core/gradients.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

const TensorSpec kIntVector = {DType::kInt32, {kUnknown}};
const TensorSpec kFloatVector = {DType::kFloat32, {kUnknown}};

// With the constants of TensorFlow's tutorial.
Values ScaledElu(const Values& x) {
  constexpr double kScale = 1;
  constexpr double kAlpha = 1;
  return {kScale * Where(x[0] >= 0, x[0], kAlpha * (Exp(x[0]) - 1))};
}

// Expects `body` to give `expected`, eagerly and traced.
void ExpectBothWays(const Function::Body& body, const Values& arguments,
                    std::string_view expected) {
  Function function(body);
  EXPECT_EQ(Text(function.plain()(arguments)[0]), expected) << "eager";
  EXPECT_EQ(Text(function(arguments)[0]), expected) << "traced";
}

TEST(Function, ScaledEluIsTheSameEagerAndTraced) {
  Function selu(ScaledElu);
  const Values x = {Floats({-3, -2.5, 2})};
  ExpectClose(selu.plain()(x)[0].tensor(), Floats({-0.95021296, -0.917915, 2}), 1e-7);
  ExpectClose(selu(x)[0].tensor(), Floats({-0.95021296, -0.917915, 2}), 1e-7);
}

TEST(Function, HostLoopsUnroll) {
  const auto series = [](const Values& start) {
    Value sum = 0.0;
    Value term = start[0];
    for (int i = 0; i < 20; ++i, term = term / 2) sum = sum + term;
    return Values{sum};
  };
  ExpectBothWays(series, {1.0}, "float32[]{1.9999981}");
  EXPECT_EQ(std::ranges::count(OpsOf(TraceGraph(series, {{"x"}})), "Add"), 20);
}

TEST(Function, UpdatesVariablesInOrder) {
  const Variable v("v", Tensor::Scalar(0));
  Function add([&](const Values& x) {
    const Value before = v;
    v.AssignAdd(x[0]);
    return Values{v, before};
  });
  EXPECT_EQ(Text(add({21})[0]), "int32[]{21}");
  EXPECT_EQ(Text(add({21})[1]), "int32[]{21}");
  EXPECT_EQ(Text(v), "int32[]{42}");
}

TEST(Function, ASignatureGivesOneTraceAndRefusesTheRest) {
  Function cube([](const Values& x) { return Values{Pow(x[0], 3)}; }, {{"x", kIntVector}});
  EXPECT_EQ(Text(cube({Ints({1, 2, 3})})[0]), "int32[3]{1, 8, 27}");
  EXPECT_ERROR(cube({Floats({1, 2, 3})}), "(float32[3]) do not fit the signature (x: int32[?])");
  EXPECT_ERROR(cube({2}), "(int32[]) do not fit");
  EXPECT_ERROR(cube({}), "() do not fit");
  EXPECT_EQ(&cube.Concrete({{DType::kInt32, {5}}}), &cube.Concrete({kIntVector}));

  const Graph& graph = cube.Concrete({kIntVector}).graph();
  EXPECT_THAT(graph.OperationNames(), ElementsAre("x", "Pow/y", "Pow", "Identity"));
  EXPECT_EQ(graph.FindOperation("Pow").inputs[0], graph.FindTensor("x:0"));
  EXPECT_ERROR(graph.FindTensor("x"), "looks like \"x:0\"");
  EXPECT_ERROR(graph.FindTensor("x:1"), "no tensor \"x:1\"");
  EXPECT_ERROR(graph.FindOperation("y"), "no operation \"y\"");
  EXPECT_EQ(Format(graph),
            "x: int32[?] = Placeholder()\n"
            "Pow/y: int32[] = Const(value=int32[]{3})\n"
            "Pow: int32[?] = Pow(x, Pow/y)\n"
            "Identity: int32[?] = Identity(Pow)\n"
            "return Identity\n");
}

TEST(Function, WithoutASignatureTracesOnceForEachSpec) {
  int traces = 0;
  Function twice([&](const Values& x) {
    ++traces;
    return Values{x[0] * 2};
  });
  for (const Tensor& x : {Floats({1}), Floats({2}), Ints({1}), Floats({1, 2}), Ints({3})}) {
    EXPECT_EQ(Text(twice({x})[0]), Text(Value(x) + x));
  }
  EXPECT_EQ(traces, 3);
}

TEST(Function, NestsAndIsDifferentiable) {
  Function square([](const Values& x) { return Values{x[0] * x[0]}; });
  ExpectBothWays(
      [&](const Values& x) {
        GradientTape tape;
        return tape.Differentiate(square(square(x))[0], x);
      },
      {2.0}, "float32[]{32}");
}

TEST(Function, ExplainsMisuse) {
  Value leaked;
  Function leak([&](const Values& x) { return Values{leaked = x[0] + 1}; });
  leak({1});
  EXPECT_ERROR(leaked + 1, "a traced value has no elements");
  EXPECT_ERROR(Function([&](const Values&) { return Values{leaked}; })({}),
               "pass it as an argument");
  EXPECT_ERROR(Value(Ints({1})) + 0.5, "differ in type");

  Function add([](const Values& x) { return Values{Exp(x[0]) + x[1]}; },
               {{"a", kFloatVector}, {"b", kFloatVector}});
  EXPECT_ERROR(add({Floats({1, 2}), Floats({1, 2, 3})}), "node \"Add\" (Add): shapes [2] and [3]");
  EXPECT_EQ(Text(add({Floats({0}), Floats({1, 2})})[0]), "float32[2]{2, 3}");
}

TEST(Function, BranchesAndLoopsOnTensorValues) {
  const auto collatz_steps = [](const Values& x) {
    const auto step = [](const Values& s) {
      const Value half = s[0] / 2;
      const Value is_even = Equal(half, Cast(Cast(half, DType::kInt32), DType::kFloat32));
      return Values{
          Cond(
              is_even, [&] { return Values{half}; }, [&] { return Values{3 * s[0] + 1}; })[0],
          s[1] + 1};
    };
    return Values{While([&](const Values& s) { return s[0] > x[1]; }, step, {x[0], 0})[1]};
  };
  ExpectBothWays(collatz_steps, {27.0, 1.0}, "int32[]{111}");
  ExpectBothWays(collatz_steps, {1.0, 1.0}, "int32[]{0}");
}

TEST(Function, OnlyTheBranchTakenUpdatesVariables) {
  const Variable taken("taken", Tensor::Scalar(0));
  Function count([&](const Values& x) {
    const auto add = [&] {
      taken.AssignAdd(x[0]);
      return Values();
    };
    return Cond(x[0] > 0, add, [] { return Values(); });
  });
  for (const int x : {3, -5, 4}) count({x});
  EXPECT_EQ(Text(taken), "int32[]{7}");
}

TEST(Function, RefusesBranchesAndLoopsThatChangeType) {
  Function branch([](const Values& x) {
    return Cond(x[0] > 0, [] { return Values{1}; }, [] { return Values{1.0}; });
  });
  EXPECT_ERROR(branch({1}), "one branch gives int32[] and the other float32[]");
  Function loop([](const Values& x) {
    return While([](const Values& s) { return Sum(s[0]) < 9; },
                 [](const Values& s) { return Values{Concat({s[0], s[0]}, 0)}; }, x);
  });
  EXPECT_ERROR(loop({Ints({1})}), "the body turns int32[1] into int32[2]");
}

TEST(Executor, FusesAChainIntoOneStep) {
  Function selu(ScaledElu);
  const Executor& traced = selu.Concrete({kFloatVector});
  EXPECT_EQ(traced.num_steps(), 2);  // The chain, and the output's Identity.
}

TEST(Executor, WorksOutEqualNodesOnce) {
  Function twice([](const Values& x) { return Values{Exp(x[0] * 2) + Exp(x[0] * 2) + x[0] * 3}; });
  EXPECT_EQ(twice.Concrete({TensorSpec{}}).num_steps(), 6);
  EXPECT_FLOAT_EQ(twice({1.0})[0].tensor().scalar(), 2 * std::exp(2.0F) + 3);
}

TEST(Executor, OverwritesNothingThatCanStillBeRead) {
  const Tensor constant = Tensor::Vector<float>({1, -2});
  const Variable variable("v", Tensor::Vector<float>({3, -4}));
  Function f([&](const Values& x) {
    const Value shared = Concat({x[0], x[0]}, 0);
    const Value alias = Reshape(shared, {2, 2});
    return Values{Relu(x[0]), Relu(constant), Relu(variable), Sum(Relu(shared)), Sum(alias)};
  });
  const Tensor input = Tensor::Vector<float>({5, -6});
  const Values results = f({input});
  EXPECT_EQ(results[3].tensor().scalar(), 10);
  EXPECT_EQ(results[4].tensor().scalar(), -2);
  EXPECT_THAT(input.ToVector(), testing::ElementsAre(5, -6));
  EXPECT_THAT(constant.ToVector(), testing::ElementsAre(1, -2));
  EXPECT_THAT(variable.value().ToVector(), testing::ElementsAre(3, -4));
}

TEST(Executor, FusedAndUnfusedAgreeOnRandomGraphs) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const auto body = [&](Values pool) {
      Random random(seed);
      for (int i = 0; i < 40; ++i) {
        const Value a = pool[random.Below(pool.size())];
        const Value b = pool[random.Below(pool.size())];
        const Values choices = {a + b,      a * Tanh(b), Maximum(a, b),         0.5 - a,
                                Sigmoid(a), a - Mean(b), Where(a > 0.1, b, -a), Relu(a) * 0.5};
        pool.push_back(choices[random.Below(choices.size())]);
      }
      return Values{pool.back(), pool[30], pool[20], pool[10] > 100};
    };
    const TensorSpec matrix = {DType::kFloat32, {kUnknown, 7}};
    Function function(body, {{"a", matrix}, {"b", matrix}, {"c", {DType::kFloat32, {7}}}, {"d"}});
    // With one row, `b` must broadcast although its spec promised a fused chain.
    for (const int64_t rows : {150, 1}) {
      const std::vector inputs = {Uniform({150, 7}), Uniform({rows, 7}, 2), Uniform({7}, 3),
                                  Uniform({})};
      const Executor& executor = function.Concrete({matrix, matrix, inputs[2].spec(), {}});
      const auto fused = executor.Run(inputs);
      const auto plain = RunReference(executor.graph(), inputs);
      for (size_t i = 0; i < 3; ++i) ExpectClose(fused[i], plain[i], 1e-4);
      EXPECT_EQ(fused[3].bytes(), plain[3].bytes());
    }
  }
}

TEST(Executor, ReusesBuffersWithinAndBetweenRuns) {
  Function turn([](Values x) {
    for (int i = 0; i < 11; ++i) x[0] = Transpose(x[0], {1, 0});
    return x;
  });
  const Tensor x = Counting({100, 50});
  const Executor& executor = turn.Concrete({x.spec()});
  for (int run = 0; run < 3; ++run) executor.Run({x});
  EXPECT_EQ(executor.allocations(), 2);

  const Tensor kept = executor.Run({x})[0];
  executor.Run({Uniform({100, 50})});
  EXPECT_EQ(kept.bytes(), Transpose(x, {1, 0}).tensor().bytes());
}

TEST(Executor, UpdatesOfDifferentVariablesRunAtOnceAndThoseOfOneInOrder) {
  ThreadPool pool(3);
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const auto final_values = [&](bool at_once) {
      std::vector<Variable> variables;
      variables.reserve(12);
      for (int i = 0; i < 12; ++i) {
        variables.emplace_back(std::to_string(i), Floats(std::vector<float>(300, i)));
      }
      Function step(
          [&](const Values& inputs) {
            Random random(seed);
            Value shared = inputs[0] * 2;
            for (int i = 0; i < 12; ++i) {
              const auto any = [&] { return variables[random.Below(8) ? i : random.Below(12)]; };
              const Value result = any().Read() * 0.5 + shared;
              any().Assign(result);
              if (random.Below(8) == 0) shared = result;
            }
            return Values{};
          },
          {{"x", kFloatVector}});
      const DeviceScope scope({.pool = &pool, .updates_at_once = at_once});
      for (int run = 0; run < 3; ++run) step({Floats(std::vector<float>(300, 1))});
      std::vector<float> values;
      values.reserve(12);
      for (const Variable& each : variables) values.push_back(Sum(each.Read()).tensor().scalar());
      return values;
    };
    ASSERT_EQ(final_values(true), final_values(false)) << seed;
  }
}

TEST(Executor, ServesManyThreads) {
  Function sum([](const Values& x) { return Values{Sum(x[0] * 2 + 1)}; }, {{"x", kFloatVector}});
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      const Tensor x = Floats(std::vector<float>(5000, t));
      for (int i = 0; i < 10; ++i) EXPECT_EQ(sum({x})[0].tensor().scalar(), 5000 * (2 * t + 1));
    });
  }
}

}  // namespace
}  // namespace kifumill::core
