#include "net/layer_maker.h"

#include <cmath>

#include "core/ops.h"

namespace kifumill::net {
namespace {

using core::Value;

constexpr double kBatchNormDecay = 0.95;
// Minigo asks for 1e-5, which TensorFlow's fused op raises to this.
constexpr float kBatchNormEpsilon = 1.001e-5F;
constexpr float kFilterEpsilon = 1.001e-5F;

double FanIn(const core::Shape& filter) {
  return static_cast<double>(filter[0] * filter[1] * filter[2]);
}

}  // namespace

std::string LayerName(std::string_view kind, int index) {
  return index == 0 ? std::string(kind) : fmt::format("{}_{}", kind, index);
}

Value ForEachPoint(const Value& x) { return Reshape(x, {core::kUnknown, 1, 1, x.shape()[1]}); }

std::string GainName(const Architecture& architecture, int index) {
  return LayerName(architecture.batch_norm ? "batch_normalization" : "conv2d", index) + "/gamma";
}

void SetConvolution(core::VariableStore& store, int index, const core::Tensor& filter,
                    const core::Tensor& bias) {
  const auto set = [&](const char* name, const Value& value) {
    store.Get(fmt::format("{}/{}", LayerName("conv2d", index), name)).Assign(value);
  };
  const double fan_in = FanIn(filter.shape());
  const Value mean = Mean(filter, {0, 1, 2});
  const Value deviation = Sqrt(Mean(Square(filter - mean), {0, 1, 2})) + 1e-12;
  // Training leaves kernels about this large, and a step would change a smaller one too much.
  constexpr double kSize = 0.5;
  set("kernel", (filter - mean) / deviation * kSize);
  set("gamma", deviation * std::sqrt(fan_in * (1 + kFilterEpsilon / (kSize * kSize))));
  set("beta", mean * fan_in);
  set("bias", bias);
}

Value LayerMaker::Activate(const Value& x) const {
  return architecture_.swish ? Swish(x) : Relu(x);
}

Value LayerMaker::Dense(const Value& x, int64_t width) {
  const core::VariableScope layer = Next("dense");
  const Value product = MatMul(x, layer.Get("kernel", {x.shape()[1], width}));
  return BiasAdd(product, layer.Get("bias", {width}, {.initializer = core::Zeros()}));
}

Value LayerMaker::Convolve(const Value& x, int64_t size, int64_t width) {
  return Conv2D(x, Next("conv2d").Get("kernel", {size, size, x.shape()[3], width}));
}

Value LayerMaker::Normalize(const Value& x, bool scaled) {
  const int64_t width = x.shape()[3];
  const core::VariableScope layer = Next("batch_normalization");
  const auto per_channel = [&](const char* name, double first, bool trainable) {
    return layer.Get(name, {width}, {.initializer = core::Constant(first), .trainable = trainable});
  };
  const auto learned = [&](const char* name, float first) -> Value {
    if (scaled) return per_channel(name, first, true);
    return core::Tensor::Vector(std::vector(width, first));
  };
  const Value gamma = learned("gamma", 1);
  const Value beta = learned("beta", 0);
  const core::Variable mean = per_channel("moving_mean", 0, false);
  const core::Variable variance = per_channel("moving_variance", 1, false);
  if (mode_ == Mode::kInference)
    return BatchNorm(x, gamma, beta, mean, variance, kBatchNormEpsilon);

  const core::BatchNormResult batch = BatchNorm(x, gamma, beta, kBatchNormEpsilon);
  mean.AssignAdd((batch.mean - mean) * (1 - kBatchNormDecay));
  variance.AssignAdd((batch.unbiased_variance - variance) * (1 - kBatchNormDecay));
  return batch.y;
}

// Batch norm over a filter's own weights gives each output channel's their length and their sum. As
// with batch norm, the size of the kernel variable then does not matter.
Value LayerMaker::ConvolveAndNormalize(const Value& x, int64_t size, int64_t width, float gain,
                                       bool scaled) {
  if (architecture_.batch_norm) return Normalize(Convolve(x, size, width), scaled);
  const core::VariableScope layer = Next("conv2d");
  const auto per_channel = [&](const char* name, double first) -> Value {
    return layer.Get(name, {width}, {.initializer = core::Constant(first)});
  };
  const Value kernel = layer.Get("kernel", {size, size, x.shape()[3], width});
  const Value deviation = per_channel("gamma", gain) / std::sqrt(FanIn(kernel.shape()));
  const Value mean = per_channel("beta", 0) / FanIn(kernel.shape());
  const Value product = Conv2D(x, BatchNorm(kernel, deviation, mean, kFilterEpsilon).y);
  return BiasAdd(product, per_channel("bias", 0));
}

core::VariableScope LayerMaker::Next(const std::string& kind) {
  return scope_.Sub(LayerName(kind, counts_[kind]++));
}

}  // namespace kifumill::net
