#include "core/gradients.h"

#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

struct GradientCase {
  const char* name;
  std::vector<Shape> shapes;
  std::function<Value(const Values&)> body;
  double low = -1;  // Of the inputs, which stay below 1.
};

#define OF(expression) [](const Values& x) { return expression; }

std::vector<GradientCase> GradientCases() {
  const Shape m = {2, 3};
  const Shape image = {2, 4, 5, 2};
  return {
      {"Add", {m, {3}}, OF(x[0] + x[1])},
      {"Sub", {{2, 1}, {1, 3}}, OF(x[0] - x[1])},
      {"Mul", {m, {}}, OF(x[0] * x[1] * x[0])},
      {"RealDiv", {m, {2, 1}}, OF(x[0] / x[1]), 0.5},
      {"Maximum", {m, {3}}, OF(Maximum(x[0], x[1]))},
      {"Minimum", {m, m}, OF(Minimum(x[0], x[1]))},
      {"Pow", {m, m}, OF(Pow(x[0], x[1])), 0.3},
      {"Neg", {m}, OF(-x[0])},
      {"Abs", {m}, OF(Abs(x[0]))},
      {"Sign", {m}, OF(Sign(x[0]) * x[0])},
      {"Square", {m}, OF(Square(x[0]))},
      {"Sqrt", {m}, OF(Sqrt(x[0])), 0.3},
      {"Rsqrt", {m}, OF(Apply("Rsqrt", x)[0]), 0.3},
      {"Exp", {m}, OF(Exp(x[0]))},
      {"Expm1", {m}, OF(Expm1(x[0]))},
      {"Log", {m}, OF(Log(x[0])), 0.3},
      {"Sin", {m}, OF(Sin(x[0]))},
      {"Cos", {m}, OF(Cos(x[0]))},
      {"Tanh", {m}, OF(Tanh(x[0]))},
      {"Sigmoid", {m}, OF(Sigmoid(x[0]))},
      {"Relu", {m}, OF(Relu(x[0]))},
      {"Swish", {m}, OF(Swish(x[0]))},
      {"Where", {m, {3}}, OF(Where(x[0] > 0, x[0], x[1]))},
      {"Identity", {m}, OF(Identity(x[0]))},
      {"Cast", {m}, OF(Apply("Cast", x, {{"DstT", DType::kFloat32}})[0])},
      {"Reshape", {m}, OF(Reshape(x[0], {-1, 2}))},
      {"Squeeze", {{2, 1, 3}}, OF(Apply("Squeeze", x)[0])},
      {"BroadcastTo", {{2, 1}, {3, 2, 2}}, OF(BroadcastLike(x[0], x[1]))},
      {"Transpose", {{2, 3, 4}}, OF(Transpose(x[0], {1, 2, 0}))},
      {"Concat", {m, {2, 1}}, OF(Concat({x[0], x[1], x[0]}, -1))},
      {"Concat rows", {m, {4, 3}}, OF(Concat(x, 0))},
      {"Stack", {m, m}, OF(Stack(x, 1))},
      {"SplitV", {{2, 4}}, OF(Split(x[0], {1, 2, 1}, 1)[1])},
      {"Split", {{2, 4}}, OF(Apply("Split", {1, x[0]}, {{"num_split", int64_t{2}}})[1])},
      {"Gather", {{3, 2}}, OF(Gather(x[0], Ints({2, 0, 2})))},
      {"Gather axis", {{2, 3, 4}}, OF(Gather(x[0], Tensor::Of<int32_t>({2, 1}, {2, 2}), 1))},
      {"SegmentSum", {{3, 2}}, OF(SegmentSum(x[0], Ints({1, 3, 1}), 4))},
      {"Sum", {{2, 3, 4}}, OF(Sum(x[0], {0, -1}))},
      {"Sum kept", {m}, OF(Sum(x[0], {1}, true))},
      {"Mean", {image}, OF(Mean(x[0], {1, 2}))},
      {"Mean of all", {m}, OF(Mean(x[0]))},
      {"L2Loss", {m}, OF(L2Loss(x[0]))},
      {"Softmax", {m}, OF(Softmax(x[0]))},
      {"LogSoftmax", {m}, OF(LogSoftmax(x[0]))},
      {"MatMul", {m, {3, 4}}, OF(MatMul(x[0], x[1]))},
      {"MatMul a'", {m, {2, 4}}, OF(MatMul(x[0], x[1], true))},
      {"MatMul b'", {m, {4, 3}}, OF(MatMul(x[0], x[1], false, true))},
      {"MatMul a'b'", {m, {4, 2}}, OF(MatMul(x[0], x[1], true, true))},
      {"BiasAdd", {image, {2}}, OF(BiasAdd(x[0], x[1]))},
      {"Conv2D 3x3", {image, {3, 3, 2, 3}}, OF(Conv2D(x[0], x[1]))},
      {"Conv2D 1x1", {image, {1, 1, 2, 3}}, OF(Conv2D(x[0], x[1]))},
      {"Conv2D strided", {image, {3, 2, 2, 1}}, OF(Conv2D(x[0], x[1], 2))},
      {"Conv2D valid", {image, {3, 3, 2, 2}}, OF(Conv2D(x[0], x[1], 1, Padding::kValid))},
      {"Depthwise", {image, {3, 3, 2, 2}}, OF(DepthwiseConv2D(x[0], x[1], 2))},
      {"Separable", {image, {3, 3, 2, 2}, {1, 1, 4, 3}}, OF(SeparableConv2D(x[0], x[1], x[2]))},
      {"BatchNorm", {image, {2}, {2}}, OF(BatchNorm(x[0], x[1], x[2], 1e-3).y)},
      {"BatchNorm given",
       {image, {2}, {2}},
       OF(BatchNorm(x[0], x[1], x[2], Floats({0.2, -0.1}), Floats({0.5, 2}), 1e-3))},
  };
}

#undef OF

// A sum with random weights, in which errors in different elements cannot cancel.
double WeightedSum(const Tensor& y, const Tensor& weights) {
  return std::inner_product(y.data(), y.data() + y.size(), weights.data(), 0.0);
}

Tensor FiniteDifferences(const GradientCase& c, Values inputs, size_t which,
                         const Tensor& weights) {
  constexpr float kStep = 1.0F / 256;
  const Tensor x = inputs[which].tensor();
  const auto at = [&](int64_t element, float step) {
    std::vector<float> moved = x.ToVector();
    moved[element] += step;
    inputs[which] = Tensor::Of(x.shape(), moved);
    return WeightedSum(c.body(inputs).tensor(), weights);
  };
  std::vector<float> slopes(x.size());
  for (int64_t i = 0; i < x.size(); ++i) slopes[i] = (at(i, kStep) - at(i, -kStep)) / (2 * kStep);
  return Tensor::Of(x.shape(), slopes);
}

TEST(Gradients, AgreeWithFiniteDifferencesEagerAndTraced) {
  for (const GradientCase& c : GradientCases()) {
    SCOPED_TRACE(c.name);
    Values inputs;
    Signature open_batch;
    for (const Shape& shape : c.shapes) {
      inputs.push_back(Uniform(shape, inputs.size() + 1, c.low));
      open_batch.push_back({"x", inputs.back().spec()});
    }
    open_batch[0].spec.shape[0] = kUnknown;
    const Tensor weights = Uniform(c.body(inputs).shape(), 9);
    const auto differentiate = [&](const Values& x) {
      GradientTape tape;
      return tape.Differentiate(c.body(x) * weights, x);
    };
    const Values eager = differentiate(inputs);
    const Values traced = Function(differentiate, open_batch)(inputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      ExpectClose(eager[i].tensor(), FiniteDifferences(c, inputs, i, weights), 2e-3);
      ExpectClose(traced[i].tensor(), eager[i].tensor());
    }
  }
}

TEST(Gradients, OfLookUpsAreSparse) {
  const Variable table("table", Counting({4, 2}), {2});
  const Variable unused("unused", Floats({1}));
  GradientTape tape;
  const Value loss =
      L2Loss(table.Gather(Tensor::Of<int32_t>({2, 1}, {3, 1}))) + Sum(table.Gather(3));
  const Gradients sparse = tape.Differentiate(loss, {table, unused});
  ASSERT_EQ(sparse.size(), 1);
  EXPECT_EQ(Format(sparse[0].values.spec()), "float32[3,2]");
  EXPECT_EQ(Text(sparse[0].Dense()), "float32[4,2]{0, 0, 2, 3, 0, 0, 7, 8}");

  const Gradient mixed = tape.Differentiate(loss + Sum(table), {table})[0];
  EXPECT_FALSE(mixed.is_sparse());
  EXPECT_EQ(Text(mixed.values), "float32[4,2]{1, 1, 3, 4, 1, 1, 8, 9}");
}

TEST(Gradients, StopWhereAskedAndGoToTheSecondOrder) {
  const Values x = {3.0};
  GradientTape tape;
  EXPECT_EQ(Text(tape.Differentiate(x[0] * StopGradient(x[0]), x)[0]), "float32[]{3}");
  const Value slope = tape.Differentiate(x[0] * x[0] * x[0], x)[0];
  EXPECT_EQ(Text(tape.Differentiate(slope, x)[0]), "float32[]{18}");
}

TEST(Gradients, AreRefusedWhereThereAreNone) {
  Function branch([](const Values& x) {
    GradientTape tape;
    return tape.Differentiate(Cond(x[0] > 0, [&] { return x; }, [&] { return x; })[0], x);
  });
  EXPECT_ERROR(branch({1.0}), "the op If has no gradient");
}

}  // namespace
}  // namespace kifumill::core
