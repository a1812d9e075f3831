#pragma once

#include <numeric>

#include "base/random.h"
#include "core/function.h"
#include "core/ops.h"
#include "tests/support/testing.h"

namespace kifumill::core {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

inline Tensor Floats(const std::vector<float>& values) { return Tensor::Vector(values); }
inline Tensor Ints(const std::vector<int32_t>& values) { return Tensor::Vector(values); }

// 0, 1, 2 and so on, in row order.
inline Tensor Counting(const Shape& shape) {
  std::vector<float> values(NumElements(shape));
  std::iota(values.begin(), values.end(), 0.0F);
  return Tensor::Of(shape, values);
}

inline Tensor Uniform(const Shape& shape, uint64_t seed = 1, double low = -1, double high = 1) {
  Random random(seed);
  std::vector<float> values(NumElements(shape));
  for (float& value : values) value = static_cast<float>(low + (high - low) * random.Uniform());
  return Tensor::Of(shape, values);
}

// The whole tensor as text, so that one comparison covers type, shape and elements.
inline std::string Text(const Value& value) { return Format(value.tensor(), kMaxElements); }

inline void ExpectClose(const Tensor& actual, const Tensor& expected, float tolerance = 1e-5F) {
  ASSERT_EQ(Format(actual.spec()), Format(expected.spec()));
  EXPECT_THAT(actual.ToVector(),
              ::testing::Pointwise(::testing::FloatNear(tolerance), expected.ToVector()));
}

inline std::vector<std::string> OpsOf(const Graph& graph) {
  std::vector<std::string> ops;
  for (const Node& node : graph.nodes()) ops.emplace_back(node.op());
  return ops;
}

}  // namespace kifumill::core
