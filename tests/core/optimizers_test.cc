#include <cmath>

#include <nlohmann/json.hpp>

#include "core/checkpoint.h"
#include "core/optimizer.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

Tensor MatrixOf(const nlohmann::json& rows) {
  std::vector<float> values;
  for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
  return Tensor::Of({std::ssize(rows), std::ssize(rows[0])}, values);
}

std::map<std::string, UpdateRule> RulesWith(const nlohmann::json& s) {
  const AdamSettings adam = {s.value("beta1", 0.9), s.value("beta2", 0.999),
                             s.value("epsilon", 1e-8)};
  const double momentum = s.value("momentum", 0.9);
  const WeightDecay decay = {s.value("weight_decay", 0.01)};
  return {{"sgd", Sgd()},
          {"momentum", Momentum(momentum)},
          {"nesterov", Nesterov(momentum)},
          {"qhm", Qhm(momentum, s.value("nu", 0.7))},
          {"adam", Adam(adam)},
          {"lazy_adam", LazyAdam(adam)},
          {"amsgrad", AmsGrad(adam)},
          {"adamw", AdamW(decay, adam)},
          {"qhadam", QhAdam(s.value("nu1", 0.7), s.value("nu2", 1.0), adam)},
          {"radam", RAdam(adam)},
          {"lamb", Lamb(decay, adam)},
          {"adabound", AdaBound(0.1, 1e-3, adam)}};
}

Variable WeightsIn(VariableStore& store, const Tensor& start, int parts = 1,
                   const char* name = "w") {
  return VariableScope(store).Get(
      name, start.shape(), {.initializer = Constant(start), .partitioner = Partitioner{parts}});
}

TEST(Optimizers, FollowTheReferenceTrajectories) {
  SKIP_WITHOUT_FIXTURES();
  const auto data = nlohmann::json::parse(test::Read(test::Fixture("core/optimizers.json")));
  int trajectories = 0;
  for (const auto& item : data["optimizers"].items()) {
    const nlohmann::json& reference = item.value();
    for (const std::string kind : {"dense", "sparse"}) {
      if (!reference.contains(kind)) continue;
      ++trajectories;
      for (const bool traced : {false, true}) {
        SCOPED_TRACE(item.key() + " " + kind + (traced ? ", traced and partitioned" : ""));
        VariableStore store;
        const Variable w = WeightsIn(store, MatrixOf(data["start"]), traced ? 3 : 1);
        Optimizer optimizer(store, RulesWith(reference["settings"]).at(item.key()),
                            reference["settings"]["learning_rate"].get<double>());
        Function step([&](const Values& g) {
          optimizer.Apply({{w, g[0], g.size() > 1 ? g[1] : Value()}});
          return Values();
        });
        for (size_t i = 0; i < reference[kind].size(); ++i) {
          const nlohmann::json& g = data[kind + "_gradients"][i];
          const Values gradient = kind == "dense" ? Values{MatrixOf(g)}
                                                  : Values{MatrixOf(g["rows"]), Ints(g["indices"])};
          traced ? step(gradient) : step.plain()(gradient);
          ExpectClose(w.value(), MatrixOf(reference[kind][i]));
        }
        EXPECT_EQ(Text(store.GlobalStep()), "int64[]{8}");
      }
    }
  }
  EXPECT_EQ(trajectories, 16);
}

// Algorithm 2 of Luo et al., with the bias correction of the authors' code.
TEST(Optimizers, AdaBoundFollowsItsPaper) {
  // The first rate meets the upper bound, the second lies between, and the third meets the lower.
  for (const double size : {1e-3, 0.1, 30.0}) {
    VariableStore store;
    const Variable w = WeightsIn(store, Floats({1}));
    Optimizer optimizer(store, AdaBound(0.1, 0.5), 0.01);
    double expected = 1, m = 0, v = 0;
    for (int t = 1; t <= 8; ++t) {
      const double g = size * (1 + 0.3 * std::sin(t));
      m = 0.9 * m + 0.1 * g;
      v = 0.999 * v + 0.001 * g * g;
      const double alpha = 0.01 * std::sqrt(1 - std::pow(0.999, t)) / (1 - std::pow(0.9, t));
      expected -= m * std::clamp(alpha / (std::sqrt(v) + 1e-8), 0.1 - 0.1 / (0.5 * t + 1),
                                 0.1 + 0.1 / (0.5 * t));
      optimizer.Apply({{w, Floats({static_cast<float>(g)})}});
      EXPECT_NEAR(w.value().scalar(), expected, 1e-5);
    }
  }
}

TEST(Optimizers, MuonEvensOutTheDirectionsOfAFilter) {
  // As a 4x2 matrix, its singular values are 5 and 0.1.
  const Tensor gradient = Tensor::Of({2, 2, 1, 2}, std::vector<float>{3, 0, 4, 0, 0, 0.1, 0, 0});
  VariableStore store;
  const Variable filter = WeightsIn(store, Tensor::Zeros(gradient.spec()));
  Optimizer(store, Muon(), 1).Apply({{filter, gradient}});
  const std::vector<float> step = (filter.Read() / -0.4).tensor().ToVector();
  EXPECT_NEAR(std::hypot(step[0], step[2]), 1, 0.35);
  EXPECT_NEAR(step[0] / step[2], 0.75, 1e-4);
  EXPECT_NEAR(step[5], 1, 0.35);

  const Variable matrix = WeightsIn(store, Tensor::Zeros({.shape = {4, 2}}), 1, "matrix");
  VariableStore other_store;
  const Variable by_adam = WeightsIn(other_store, matrix.value());
  Optimizer(other_store, Adam(), 1).Apply({{by_adam, gradient.Reshaped({4, 2})}});
  store.Get("Adam/step").Assign(0);
  Optimizer(store, Muon(), 1).Apply({{matrix, gradient.Reshaped({4, 2})}});
  ExpectClose(matrix.value(), by_adam.value());
}

TEST(Optimizers, AccumulationAppliesTheMeanOfEachGroup) {
  for (const bool traced : {false, true}) {
    VariableStore store;
    const Variable w = WeightsIn(store, Floats({1}));
    AccumulatingOptimizer optimizer(store, Momentum(0.5), 0.1, 3);
    Function step([&](const Values& g) {
      optimizer.Apply({{w, g[0]}});
      return Values();
    });
    double expected = 1, velocity = 0;
    for (int t = 1; t <= 7; ++t) {
      const Values gradient = {Floats({static_cast<float>(t)})};
      traced ? step(gradient) : step.plain()(gradient);
      // The mean of t - 2, t - 1 and t.
      if (t % 3 == 0) expected -= 0.1 * (velocity = 0.5 * velocity + (t - 1));
      EXPECT_NEAR(w.value().scalar(), expected, 1e-6);
    }
    EXPECT_EQ(Text(store.GlobalStep()), "int64[]{2}");
  }
}

TEST(Optimizers, SparseGradientsMoveOtherRowsOnlyUnderTheAdamFamily) {
  for (const auto& [name, rule] : RulesWith(nlohmann::json::object())) {
    SCOPED_TRACE(name);
    VariableStore store;
    const Variable sparse = WeightsIn(store, Floats({1, 2}), 2, "sparse");
    const Variable dense = WeightsIn(store, Floats({1, 2}), 1, "dense");
    Optimizer optimizer(store, rule, 0.1);
    optimizer.Apply({{sparse, Floats({1, 1})}, {dense, Floats({1, 1})}});
    const float before = sparse.value().data()[1];
    optimizer.Apply({{sparse, Floats({1, 2}), Ints({0, 0})}, {dense, Floats({3, 0})}});
    const bool lazy = name == "sgd" || name == "momentum" || name == "nesterov" || name == "qhm" ||
                      name == "lazy_adam";
    ExpectClose(sparse.value(),
                Floats({dense.value().data()[0], lazy ? before : dense.value().data()[1]}));
  }
}

TEST(Optimizers, LazyAdamMakesNoTensorOfTheVariablesSize) {
  VariableStore store;
  const Variable table = WeightsIn(store, Counting({1000, 2}));
  Optimizer optimizer(store, LazyAdam(), 0.1);
  const auto step = [&](const Values& ids) {
    GradientTape tape;
    optimizer.Apply(tape.Differentiate(L2Loss(table.Gather(ids[0])), {table}));
    return Values();
  };
  const Graph graph = TraceGraph(step, {{"ids", {DType::kInt32, {3}}}});
  for (const Node& node : graph.nodes()) {
    if (node.op() == "VarHandleOp") continue;
    for (const TensorSpec& spec : node.outputs) EXPECT_LE(NumElements(spec.shape), 6) << node.name;
  }
}

TEST(Optimizers, StateSurvivesACheckpoint) {
  const test::TempDir dir;
  for (const auto& entry : RulesWith(nlohmann::json::object())) {
    SCOPED_TRACE(entry.first);
    // The checkpoint falls in the middle of a group of two.
    const auto train = [&](int first, int last, int parts) {
      VariableStore store;
      const Variable w = WeightsIn(store, Uniform({4, 2}), parts);
      AccumulatingOptimizer optimizer(store, entry.second, CosineDecay(0.1, 5), 2);
      optimizer.CreateSlots({w});
      if (first > 0) Checkpoint(dir / "c").Restore(store.variables());
      for (int i = first; i < last; ++i) optimizer.Apply({{w, Uniform({4, 2}, 10 + i)}});
      if (last == 3) SaveCheckpoint(dir / "c", store.variables());
      return Text(w);
    };
    train(0, 3, 2);
    EXPECT_EQ(train(3, 8, 3), train(0, 8, 1));
  }
}

TEST(Optimizers, SlotsHaveNamesAndTheirVariablesPartitions) {
  VariableStore store;
  const Variable w = WeightsIn(store, Floats({1, 2}), 2);
  Optimizer optimizer(store, Adam(), 0.1);
  optimizer.Apply({{w, Floats({10, 20})}});
  EXPECT_THAT(optimizer.slot_names(), ElementsAre("Adam", "Adam_1"));
  ExpectClose(store.Get("w/Adam").value(), Floats({1, 2}));
  EXPECT_THAT(optimizer.Slot(w, "Adam_1").partitions(), ElementsAre(2));
  EXPECT_EQ(store.TrainableVariables().size(), 1);
  EXPECT_ERROR(optimizer.Apply({{w, Floats({1})}}), "does not fit variable \"w\"");
}

TEST(Optimizers, ABadGradientChangesNothing) {
  for (const int steps : {0, 2}) {
    VariableStore store;
    const Variable good = WeightsIn(store, Floats({1, 2}), 1, "good");
    const Variable bad = WeightsIn(store, Floats({1, 2}), 1, "bad");
    const auto optimizer = steps > 0
                               ? std::make_unique<AccumulatingOptimizer>(store, Adam(), 0.1, steps)
                               : std::make_unique<Optimizer>(store, Adam(), 0.1);
    optimizer->CreateSlots({good, bad});
    const auto state = [&] {
      std::string text;
      for (const Variable& variable : store.variables()) text += Text(variable);
      return text;
    };
    const std::string before = state();
    EXPECT_ERROR(optimizer->Apply({{good, Floats({1, 1})}, {bad, Floats({1})}}), "\"bad\"");
    EXPECT_ERROR(optimizer->Apply({{good, Floats({1, 1})}, {bad, Floats({1}), Ints({2})}}),
                 "\"bad\"");
    EXPECT_EQ(state(), before);
  }
}

TEST(Optimizers, AdamWExemptsNamesFromDecay) {
  VariableStore store;
  const Variable kernel = WeightsIn(store, Floats({1}), 1, "dense/kernel");
  const Variable bias = WeightsIn(store, Floats({1}), 1, "dense/bias");
  Optimizer(store, AdamW({0.5, {"gamma", "/bias$"}}), 0.1)
      .Apply({{kernel, Floats({0})}, {bias, Floats({0})}});
  EXPECT_FLOAT_EQ(kernel.value().scalar(), 0.95);
  EXPECT_FLOAT_EQ(bias.value().scalar(), 1);
  EXPECT_ERROR(Optimizer(store, AdamW({0.5, {"("}}), 0.1).Apply({{bias, Floats({0})}}),
               "not a regular expression");
}

TEST(Optimizers, ClipByGlobalNorm) {
  const Variable v("v", Floats({0, 0}));
  const Gradients gradients = {{v, Floats({3, 0})}, {v, Floats({1, 3}), Ints({1, 1})}};
  EXPECT_EQ(Text(GlobalNorm(gradients)), "float32[]{5}");
  ExpectClose(ClipByGlobalNorm(gradients, 1)[1].Dense().tensor(), Floats({0, 0.8}));
  ExpectClose(ClipByGlobalNorm(gradients, 6)[0].Dense().tensor(), Floats({3, 0}));
  EXPECT_ERROR(ClipByGlobalNorm(gradients, 0), "cannot be clipped");
}

TEST(Optimizers, Schedules) {
  const auto at = [](const Schedule& schedule, const std::vector<float>& steps) {
    return schedule(Floats(steps)).tensor();
  };
  ExpectClose(at(PiecewiseConstant({10, 20}, {3, 2, 1}), {0, 10, 11, 20, 21}),
              Floats({3, 3, 2, 2, 1}));
  ExpectClose(at(CosineDecay(2, 100, 0.1), {0, 50, 100, 200}), Floats({2, 1.1, 0.2, 0.2}));
  ExpectClose(at(InverseSqrtDecay(2, 100), {0, 100, 400}), Floats({2, 2, 1}));
  ExpectClose(at(WarmUp(4, 2.0), {0, 1, 3, 9}), Floats({0.5, 1, 2, 2}));
  EXPECT_ERROR(PiecewiseConstant({2, 1}, {1, 2, 3}), "rising boundaries");
}

}  // namespace
}  // namespace kifumill::core
