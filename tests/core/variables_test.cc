#include <cstdlib>
#include <thread>

#include "core/device.h"
#include "core/optimizer.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

TEST(Variables, HaveThreeTypesAndAGlobalStep) {
  VariableStore store;
  const VariableScope scope(store);
  EXPECT_EQ(Text(scope.Get("f", {2}, {.initializer = Constant(1.5)})), "float32[2]{1.5, 1.5}");
  EXPECT_EQ(Text(scope.Get("i", {2}, {.dtype = DType::kInt32})), "int32[2]{0, 0}");
  EXPECT_ERROR(scope.Get("b", {}, {.dtype = DType::kBool}), "variable \"b\": it must be");
  store.GlobalStep().AssignAdd(int64_t{1} << 40);
  store.GlobalStep().AssignAdd(1);
  EXPECT_EQ(Text(store.GlobalStep()), "int64[]{1099511627777}");
  EXPECT_TRUE(store.TrainableVariables() == std::vector{store.Get("f")});
}

TEST(Variables, ScopesNestAndControlReuse) {
  VariableStore store;
  const VariableScope root(store);
  const Variable v = root.Sub("a").Sub("b").Get("v", {2});
  EXPECT_EQ(v.name(), "a/b/v");
  EXPECT_ERROR(root.Sub("a").Sub("b").Get("v", {2}), "\"a/b/v\" already exists");

  const VariableScope on = root.Sub("a", {Reuse::kOn}).Sub("b");
  EXPECT_TRUE(on.Get("v", {2}) == v);
  EXPECT_ERROR(on.Get("w", {2}), "\"a/b/w\" does not exist");
  EXPECT_ERROR(on.Get("v", {3}), "\"a/b/v\" is float32[2], not float32[3]");
  EXPECT_ERROR(on.Get("v", {2}, {.dtype = DType::kInt32}), "\"a/b/v\" is float32[2], not int32[2]");

  const VariableScope either = root.Sub("a", {Reuse::kAuto});
  EXPECT_TRUE(either.Get("w", {}) == either.Get("w", {}));
  EXPECT_ERROR(root.Get("u", {3}, {.initializer = Constant(Counting({2}))}), "variable \"u\"");
  EXPECT_EQ(store.variables().size(), 2);
}

TEST(Variables, FirstValuesDependOnSeedAndNameAlone) {
  VariableStore first(1), second(1), third(2);
  VariableScope(second).Get("other", {3});
  const Tensor kernel = VariableScope(first).Get("w", {3, 3, 8, 16}).value();
  const auto text = [&](VariableStore& store) {
    return Text(VariableScope(store, {.partitioner = Partitioner{3}}).Get("w", kernel.shape()));
  };
  EXPECT_EQ(text(second), Text(kernel));
  EXPECT_NE(text(third), Text(kernel));
  EXPECT_NEAR(Mean(Square(kernel)).tensor().scalar() * (9 * 8 + 9 * 16), 2, 0.2);
}

TEST(Variables, ScatterAddSumsRepeatedIndices) {
  const Variable one("one", Tensor::Of<float>({1, 1}, {1}));
  one.ScatterAdd(Ints({0}), Tensor::Of<float>({1, 1}, {2}));
  EXPECT_EQ(Text(one), "float32[1,1]{3}");

  const Variable counts("counts", Ints({0, 0, 0}));
  counts.ScatterAdd(Ints({2, 0, 2}), Ints({1, 10, 100}));
  EXPECT_EQ(Text(counts), "int32[3]{10, 0, 101}");
  EXPECT_EQ(Text(counts.Gather(Ints({2, 2, 1}))), "int32[3]{101, 101, 0}");
}

TEST(Variables, ABadUpdateChangesNothing) {
  const Variable v("v", Counting({4}), {2});
  EXPECT_ERROR(v.ScatterAdd(Ints({0, 4}), Floats({1, 1})), "index 4 is out of range");
  EXPECT_ERROR(v.ScatterUpdate(Ints({3, -1}), Floats({1, 1})), "variable \"v\"");
  EXPECT_ERROR(v.Gather(Ints({4})), "variable \"v\"");
  EXPECT_ERROR(v.Assign(Floats({1})), "variable \"v\" needs float32[4]");
  EXPECT_ERROR(v.AssignAdd(Ints({1, 1, 1, 1})), "variable \"v\" needs float32[4]");
  EXPECT_EQ(Text(v), Text(Counting({4})));
}

TEST(Variables, AValueThatWasReadNeverChanges) {
  const Tensor first = Floats({1, 2});
  const Variable v("v", first);
  v.AssignAdd(v);
  const Value read = v;
  v.ScatterAdd(Ints({0}), Floats({5}));
  EXPECT_EQ(Text(first), "float32[2]{1, 2}");
  EXPECT_EQ(Text(read), "float32[2]{2, 4}");
}

TEST(Variables, NoUpdateIsLostBetweenThreads) {
  const Variable added("added", Ints({0, 0}), {2});
  const Variable locked("locked", Tensor::Scalar(0));
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 200; ++i) {
        added.AssignAdd(Ints({1, 2}));
        const auto lock = locked.Lock();
        locked.Assign(locked.Read() + 1);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(Text(added), "int32[2]{800, 1600}");
  EXPECT_EQ(Text(locked), "int32[]{800}");
}

TEST(Partitioning, ComesFromTheVariableOrItsScope) {
  VariableStore store;
  const auto scope = VariableScope(store, {.partitioner = Partitioner{5}}).Sub("root");
  const Variable v = scope.Get("v0", {10, 10});
  EXPECT_EQ(v.storage().ReadParts().size(), 5);
  EXPECT_THAT(v.partitions(), ElementsAre(5, 1));
  EXPECT_THAT(scope.Get("own", {2, 7}, {.partitioner = Partitioner{2, 1}}).partitions(),
              ElementsAre(1, 2));
  EXPECT_THAT(scope.Get("short", {3}).partitions(), ElementsAre(3));
  EXPECT_THAT(scope.Get("scalar", {}).partitions(), ElementsAre());
  EXPECT_THAT(Partitioner{3}.PartSizes(200), ElementsAre(67, 67, 66));
  EXPECT_ERROR(scope.Get("bad", {2}, {.partitioner = Partitioner{2, 1}}), "\"root/bad\": axis 1");
}

TEST(Partitioning, IsInvisibleOnEveryAxis) {
  ThreadPool pool(3);
  const DeviceScope parallel({.pool = &pool});
  const Shape shape = {5, 4, 3};
  const auto exercise = [&](Partitioner partitioner) {
    const Variable v("v", Counting(shape), partitioner);
    v.AssignAdd(Uniform(shape));
    v.ScatterAdd(Ints({4, 0, 4}), Uniform({3, 4, 3}, 2));
    v.ScatterUpdate(Ints({2}), Uniform({1, 4, 3}, 3));
    return Text(v) + Text(v.Gather(Tensor::Of<int64_t>({2, 2}, {4, 1, 2, 4})));
  };
  for (const int axis : {0, 1, 2, -1}) {
    for (const int count : {2, 3, 9}) EXPECT_EQ(exercise({count, axis}), exercise({}));
  }
}

TEST(Partitioning, OneSgdStepOnALinearModel) {
  VariableStore store;
  const Variable w = VariableScope(store).Get(
      "w", {4, 1}, {.initializer = Constant(Counting({4, 1})), .partitioner = Partitioner{2}});
  GradientTape tape;
  // The prediction is 20, so the gradient of half its square is 20 x.
  const Value loss = L2Loss(MatMul(Tensor::Of<float>({1, 4}, {1, 2, 3, 4}), w));
  Optimizer(store, Sgd(), 0.01).Apply(tape.Differentiate(loss, {w}));
  ExpectClose(w.value(), Tensor::Of<float>({4, 1}, {-0.2, 0.6, 1.4, 2.2}));
}

TEST(Partitioning, TheEnvironmentOverridesTheCount) {
  setenv("KIFUMILL_PARTITIONS", "7", 1);
  EXPECT_EQ(PartitionerFromEnvironment(2).count, 7);
  setenv("KIFUMILL_PARTITIONS", "many", 1);
  EXPECT_ERROR(PartitionerFromEnvironment(2), "KIFUMILL_PARTITIONS must be a positive number");
  unsetenv("KIFUMILL_PARTITIONS");
  EXPECT_EQ(PartitionerFromEnvironment(2).count, 2);
}

}  // namespace
}  // namespace kifumill::core
