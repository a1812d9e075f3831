#include "core/channels.h"

#include "core/gradients.h"
#include "tests/core/helpers.h"

namespace kifumill::core {
namespace {

class ChannelsTest : public ::testing::Test {
 protected:
  // A 1x1 convolution, with a batch norm of these scales.
  Value Layer(const char* name, const Value& x, const std::vector<float>& gamma) {
    const VariableScope scope = VariableScope(store_).Sub(name);
    const Tensor ones = Floats(std::vector<float>(gamma.size(), 1));
    const Value y = Conv2D(x, scope.Get("kernel", {1, 1, x.shape()[3], ones.size()}));
    return BatchNorm(y, scope.Get("gamma", ones.shape(), {.initializer = Constant(Floats(gamma))}),
                     ones, ones, ones, 1e-3);
  }

  ChannelMap MapOf(const Function::Body& body) {
    return {TraceGraph(body, {{"x", {DType::kFloat32, {kUnknown, 2, 2, 1}}}}), store_};
  }

  VariableStore store_;
};

TEST_F(ChannelsTest, FollowActivationsSumsAndConcatenations) {
  const ChannelMap map = MapOf([&](const Values& x) {
    const Value a = Relu(Layer("a", x[0], {1, 0, 0.005, 0}));
    const Value b = Layer("b", a, {-1, -0.02, 0, 0});
    const Value c = Layer("c", Swish(a + b), {0, 1});
    const Value plain = Conv2D(Concat({a, c}, -1), Uniform({1, 1, 6, 3}));
    return Values{Layer("d", plain, {0})};
  });
  const auto rows = [&](float threshold) {
    std::vector<std::string> lines;
    for (const auto& c : map.Report(threshold)) {
      lines.push_back(fmt::format("{} {}/{} {}/{}", c.gamma, c.live_inputs, c.inputs,
                                  c.live_outputs, c.outputs));
    }
    return lines;
  };
  EXPECT_THAT(rows(kDefaultAliveThreshold),
              ElementsAre("a/gamma 1/1 1/4", "b/gamma 1/4 2/4", "c/gamma 2/4 1/2", " 2/6 3/3",
                          "d/gamma 3/3 0/1"));
  EXPECT_EQ(rows(0.001)[2], "c/gamma 3/4 1/2");
}

TEST_F(ChannelsTest, PenaltyWeighsEachChannelByItsCost) {
  const ChannelMap map = MapOf([&](const Values& x) {
    return Values{Layer("b", Relu(Layer("a", x[0], {1, -2})), {1, 1, 1})};
  });
  // Of 1 * 2 + 2 * 3 products at each pixel, a channel of `a` has 1 + 3 and one of `b` has 2.
  GradientTape tape;
  const Value penalty = map.Penalty();
  EXPECT_FLOAT_EQ(penalty.tensor().scalar(), (3 * 4 + 3 * 2) / 8.0);
  EXPECT_EQ(Text(tape.Differentiate(penalty, {store_.Get("a/gamma")})[0].values),
            "float32[2]{0.5, -0.5}");
}

}  // namespace
}  // namespace kifumill::core
