#include "net/layer_maker.h"

#include "core/ops.h"

namespace kifumill::net {
namespace {

using core::Value;

constexpr double kBatchNormDecay = 0.95;
// Minigo asks for 1e-5, which TensorFlow's fused op raises to this.
constexpr float kBatchNormEpsilon = 1.001e-5F;

}  // namespace

std::string LayerName(std::string_view kind, int index) {
  return index == 0 ? std::string(kind) : fmt::format("{}_{}", kind, index);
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

core::VariableScope LayerMaker::Next(const std::string& kind) {
  return scope_.Sub(LayerName(kind, counts_[kind]++));
}

}  // namespace kifumill::net
