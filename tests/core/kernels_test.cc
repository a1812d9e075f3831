// Every kernel path against textbook loops, on awkward sizes.

#include <cmath>

#include "core/device.h"
#include "core/gradients.h"
#include "core/initializers.h"
#include "core/kernels/int8_convolution.h"
#include "core/kernels/subnormals.h"
#include "core/kernels/winograd_int16.h"
#include "core/ops.h"
#include "tests/support/testing.h"

namespace kifumill::core {
namespace {

Value Noise(const Shape& shape, Random& random) {
  return RandomNormal(1)({.shape = shape}, random);
}

// The root mean square of the difference, as a fraction of that of `expected`.
double RelativeError(const Value& actual, const Value& expected) {
  EXPECT_EQ(actual.shape(), expected.shape());
  return std::sqrt(L2Loss(actual - expected).tensor().scalar() /
                   L2Loss(expected).tensor().scalar());
}

// The output of `op`, and its gradient for each input.
Values AllPasses(const Device& device, const Values& inputs,
                 const std::function<Value(const Values&)>& op) {
  const DeviceScope scope(device);
  Random random(1);
  GradientTape tape;
  const Value output = op(inputs);
  Values passes = tape.Differentiate(output * Noise(output.shape(), random), inputs);
  passes.push_back(output);
  return passes;
}

void ExpectAllPathsAgree(const Values& inputs, const std::function<Value(const Values&)>& op) {
  const Values expected = AllPasses({.path = KernelPath::kPortable, .reference = true}, inputs, op);
  ThreadPool pool(2);
  std::vector<Device> devices;
  for (const KernelPath path : SupportedKernelPaths()) devices.push_back({path, &pool});
  if (SupportsBf16()) devices.push_back({.pool = &pool, .bf16 = true});
  for (const Device& device : devices) {
    const Values actual = AllPasses(device, inputs, op);
    for (size_t pass = 0; pass < expected.size(); ++pass) {
      EXPECT_LT(RelativeError(actual[pass], expected[pass]), device.bf16 ? 0.025 : 1e-5)
          << Name(device.path) << (device.bf16 ? " bf16" : "") << ", pass " << pass << " of "
          << Format(inputs[0].shape()) << " by " << Format(inputs[1].shape());
    }
  }
}

TEST(Kernels, ConvolutionsAgreeWithTheDefinition) {
  struct Case {
    int64_t batch, height, width, inputs, outputs, window;
  };
  Random random(1);
  for (const Case& c : {Case{40, 1, 1, 2, 9, 3},
                        {19, 5, 5, 3, 17, 3},
                        {3, 9, 9, 17, 32, 3},
                        {2, 8, 8, 33, 7, 3},
                        {1, 7, 12, 5, 50, 3},
                        {1, 13, 13, 13, 16, 3},
                        {2, 19, 19, 4, 3, 3},
                        {1, 5, 6, 16, 81, 3},
                        {5, 7, 7, 24, 2, 1}}) {
    ExpectAllPathsAgree({Noise({c.batch, c.height, c.width, c.inputs}, random),
                         Noise({c.window, c.window, c.inputs, c.outputs}, random)},
                        [](const Values& x) { return Conv2D(x[0], x[1]); });
  }
}

TEST(Kernels, MatrixProductsAgreeWithTheDefinition) {
  Random random(2);
  for (const int64_t rows : {1, 7, 10, 23}) {
    for (const int64_t columns : {1, 16, 33, 64, 70, 82}) {
      ExpectAllPathsAgree({Noise({rows, 19}, random), Noise({19, columns}, random)},
                          [](const Values& x) { return MatMul(x[0], x[1]); });
    }
  }
}

TEST(Kernels, BatchNormAgreesWithItsFormula) {
  Random random(3);
  for (const int64_t channels : {1, 2, 17, 32}) {
    // The offset would cost a variance taken from raw squares most of its digits.
    const Values inputs = {Noise({5, 9, 9, channels}, random) + 20, Noise({channels}, random),
                           Noise({channels}, random)};
    const Values expected = AllPasses({}, inputs, [](const Values& x) {
      const Value centered = x[0] - Mean(x[0], {0, 1, 2});
      return centered / Sqrt(Mean(Square(centered), {0, 1, 2}) + 1e-5) * x[1] + x[2];
    });
    for (const KernelPath path : SupportedKernelPaths()) {
      const Values actual = AllPasses(
          {path}, inputs, [](const Values& x) { return BatchNorm(x[0], x[1], x[2], 1e-5F).y; });
      for (size_t pass = 0; pass < expected.size(); ++pass) {
        EXPECT_LT(RelativeError(actual[pass], expected[pass]), 1e-4)
            << Name(path) << ' ' << channels << ' ' << pass;
      }
    }
  }
}

TEST(Kernels, ExponentialsHoldAtTheExtremes) {
  const std::vector<float> x = {-1e30F, -200, -20, -1, 0, 0.5F, 20, 88, 200,
                                1e30F,  1,    2,   3,  4, 5,    6,  7};
  for (const KernelPath path : SupportedKernelPaths()) {
    const DeviceScope scope({path});
    const Tensor exp = Exp(Tensor::Vector(x)).tensor();
    const Tensor sigmoid = Sigmoid(Tensor::Vector(x)).tensor();
    for (size_t i = 0; i < x.size(); ++i) {
      EXPECT_FLOAT_EQ(exp.data()[i], std::exp(x[i])) << Name(path) << ' ' << x[i];
      EXPECT_FLOAT_EQ(sigmoid.data()[i], 1 / (1 + std::exp(-x[i]))) << Name(path) << ' ' << x[i];
    }
    EXPECT_FALSE(IsFinite(Relu(Sigmoid(Tensor::Scalar(NAN))).tensor())) << Name(path);
  }
}

// Whole numbers make rounding exact, so every path must give what the definition gives.
TEST(Kernels, Int8ConvolutionIsExactOnEveryBoardSize) {
  Random random(4);
  for (int size = kMinInt8Width; size <= kMaxInt8Width; ++size) {
    const int64_t inputs = size % 4 == 1 ? 4 * size : 1 + size % 7;
    const int64_t outputs = size % 3 == 0 ? 35 : size % 3 == 1 ? 18 : 3;
    const Images images = {2, 3, size};
    const int64_t pixels = 2 * 3 * size;
    const auto whole = [&](const Shape& shape, double low, double high) {
      return RandomUniform(low, high)({DType::kInt32, shape}, random).CastTo(DType::kFloat32);
    };
    const Tensor x = whole({2, 3, size, inputs}, 0, 256);
    // Every method then has a scale of 1, and the first pair of each output is at its limit.
    Tensor weights = whole({3, 3, inputs, outputs}, -63, 63);
    std::fill_n(weights.mutable_data(), 2 * outputs, 0);
    std::fill_n(weights.mutable_data(), outputs, 127);
    const DeviceScope by_definition({.reference = true});
    const Tensor expected = Conv2D(x, weights).tensor();

    const int64_t padded_inputs = PadChannels(inputs);
    const int64_t padded_outputs = PadChannels(outputs);
    std::vector<uint8_t> bytes(pixels * padded_inputs);
    for (int64_t i = 0; i < x.size(); ++i)
      bytes[i / inputs * padded_inputs + i % inputs] = x.data()[i];
    const size_t count = pixels * padded_outputs;
    const std::vector bias(padded_outputs, 3.0F);
    const std::vector inverse_steps(padded_outputs, 1.0F / 128);
    const std::vector residual(count, -40.0F);
    for (const KernelPath path : SupportedKernelPaths()) {
      for (const Int8Method method : Int8Methods(path)) {
        const Int8Filter filter(method, weights.values(), std::vector(inputs, 1.0F), outputs);
        std::vector<float> floats(count);
        std::vector<uint8_t> rounded(count);
        ConvolveInt8(path, filter, images, bytes.data(),
                     {bias.data(), residual.data(), /*relu=*/true},
                     {floats.data(), rounded.data(), inverse_steps.data()});
        int wrong = 0;
        for (int64_t i = 0; i < expected.size(); ++i) {
          const int64_t at = i / outputs * padded_outputs + i % outputs;
          const float value = std::max(expected.data()[i] - 37, 0.0F);
          wrong += floats[at] != value || rounded[at] != std::min(std::rint(value / 128), 255.0F);
        }
        EXPECT_EQ(wrong, 0) << Name(path) << ", method " << static_cast<int>(method) << ", width "
                            << size;
      }
    }
  }
}

TEST(Kernels, Int8SumsOfTheLargestBytesDoNotSaturate) {
  constexpr int64_t kChannels = 32;
  const std::vector<uint8_t> bytes(25 * kChannels, 255);
  const std::vector bias(kChannels, 0.0F);
  for (const KernelPath path : SupportedKernelPaths()) {
    for (const Int8Method method : Int8Methods(path)) {
      for (const float weight : {1.0F, -1.0F}) {
        const Int8Filter filter(method, std::vector(9 * kChannels * kChannels, weight),
                                std::vector(kChannels, 1.0F), kChannels);
        std::vector<float> sums(25 * kChannels);
        ConvolveInt8(path, filter, {1, 5, 5}, bytes.data(), {bias.data()}, {sums.data()});
        EXPECT_NEAR(sums[12 * kChannels] / (9 * kChannels * 255), weight, 0.01)
            << Name(path) << ", method " << static_cast<int>(method);
      }
    }
  }
}

TEST(Kernels, Int8RoundingKeepsTheSumOfAFiltersTaps) {
  // The first tap makes the scale 1. Each by itself, the others would all round down.
  std::vector weights(9, 10.4F);
  weights[0] = 127;
  const std::vector<uint8_t> ones(25 * PadChannels(1), 1);
  const std::vector bias(PadChannels(1), 0.0F);
  for (const KernelPath path : SupportedKernelPaths()) {
    for (const Int8Method method : Int8Methods(path)) {
      const Int8Filter filter(method, weights, std::vector{1.0F}, 1);
      std::vector<float> sums(ones.size());
      ConvolveInt8(path, filter, {1, 5, 5}, ones.data(), {bias.data()}, {sums.data()});
      EXPECT_NEAR(sums[12 * PadChannels(1)], 127 + 8 * 10.4, 0.5)
          << Name(path) << ", method " << static_cast<int>(method);
    }
  }
}

// The relative error of int16 on each image, with the epilogue's bias and residual.
std::vector<double> Int16Errors(const Tensor& x, const Tensor& weights) {
  const Images images = {static_cast<int>(x.shape()[0]), static_cast<int>(x.shape()[1]),
                         static_cast<int>(x.shape()[2])};
  const WinogradShape shape(images, weights.shape()[2], weights.shape()[3]);
  const int64_t pixels = x.size() / shape.inputs();
  std::vector<float> input(pixels * shape.padded_inputs());
  for (int64_t i = 0; i < x.size(); ++i) {
    input[i / shape.inputs() * shape.padded_inputs() + i % shape.inputs()] = x.data()[i];
  }
  const std::vector bias(shape.padded_outputs(), 0.5F);
  const std::vector residual(pixels * shape.padded_outputs(), -0.25F);
  std::vector<float> output(residual.size());
  ConvolveInt16(Int16Filter(WinogradFilter(shape, weights.values())), images, input.data(),
                {bias.data(), residual.data()}, output.data());

  const DeviceScope by_definition({.reference = true});
  const Tensor expected = (Conv2D(x, weights) + 0.25).tensor();
  const int64_t image_size = expected.size() / images.count;
  std::vector<double> errors;
  for (int64_t first = 0; first < expected.size(); first += image_size) {
    double error = 0, total = 0;
    for (int64_t i = first; i < first + image_size; ++i) {
      const float actual =
          output[i / shape.outputs() * shape.padded_outputs() + i % shape.outputs()];
      error += std::pow(actual - expected.data()[i], 2);
      total += std::pow(expected.data()[i], 2);
    }
    errors.push_back(std::sqrt(error / total));
  }
  return errors;
}

bool HasAvx2() { return std::ranges::count(SupportedKernelPaths(), KernelPath::kAvx2) > 0; }

TEST(Kernels, Int16ConvolutionIsCloseOnEveryBoardAndAtEveryScale) {
  if (!HasAvx2()) GTEST_SKIP() << "int16 needs AVX2";
  Random random(5);
  const Value scales = Tensor::Of({4, 1, 1, 1}, std::vector{1e6F, 1.0F, 0.0F, 30.0F});
  for (int64_t size = 5; size <= 19; ++size) {
    const int64_t inputs = size % 4 == 1 ? 4 * size + 1 : 1 + size % 7;
    const int64_t outputs = size % 3 == 0 ? 35 : size % 3 == 1 ? 18 : 3;
    EXPECT_THAT(Int16Errors((Noise({4, size, size, inputs}, random) * scales).tensor(),
                            Noise({3, 3, inputs, outputs}, random).tensor()),
                testing::Each(testing::Lt(0.01)))
        << size;
  }
}

// One of these patterns of signs gives each row of the input's transform its largest value.
TEST(Kernels, Int16SumsOfTheLargestInputsDoNotOverflow) {
  if (!HasAvx2()) GTEST_SKIP() << "int16 needs AVX2";
  constexpr int64_t kInputs = 40;
  const Tensor weights = Tensor::Of({3, 3, kInputs, 1}, std::vector(9 * kInputs, 1.0F));
  for (const int64_t size : {9, 8}) {
    for (uint32_t signs = 0; signs < 64; ++signs) {
      std::vector<float> x;
      for (int64_t i = 0; i < size * size; ++i) {
        const bool negative = ((signs >> i / size % 6) ^ (signs >> i % size % 6)) & 1;
        x.insert(x.end(), kInputs, negative ? -1 : 1);
      }
      EXPECT_LT(Int16Errors(Tensor::Of({1, size, size, kInputs}, x), weights).at(0), 0.02)
          << size << ' ' << signs;
    }
  }
}

TEST(Kernels, EveryThreadTreatsSubnormalsAsTheCallerDoes) {
  ThreadPool pool(3);
  const DeviceScope scope({.pool = &pool});
  const Value tiny = Tensor::Vector(std::vector<float>(1 << 20, 2e-38F));
  float flushed = 1;
  {
    const SubnormalMode mode(/*flush=*/true);
    flushed = Sum(tiny * 0.25 * 1e30).tensor().scalar();
  }
  EXPECT_EQ(flushed, 0);
  EXPECT_GT(Sum(tiny * 0.25 * 1e30).tensor().scalar(), 0.005);
}

}  // namespace
}  // namespace kifumill::core
