#include "net/network.h"

#include "core/function.h"
#include "core/ops.h"

namespace kifumill::net {
namespace {

using core::Value;

constexpr double kBatchNormDecay = 0.95;
// Minigo asks for 1e-5, which TensorFlow's fused op raises to this.
constexpr float kBatchNormEpsilon = 1.001e-5F;

// Makes layers whose variables have the names that they have in Minigo.
class LayerMaker {
 public:
  LayerMaker(core::VariableScope scope, const Architecture& architecture, Mode mode)
      : scope_(std::move(scope)), architecture_(architecture), mode_(mode) {}

  Value Activate(const Value& x) const { return architecture_.swish ? Swish(x) : Relu(x); }

  Value Dense(const Value& x, int64_t width) {
    const core::VariableScope layer = Next("dense");
    const Value product = MatMul(x, layer.Get("kernel", {x.shape()[1], width}));
    return BiasAdd(product, layer.Get("bias", {width}, {.initializer = core::Zeros()}));
  }

  // A convolution and its batch norm.
  Value Convolve(const Value& x, int64_t size, int64_t width, bool scaled = true) {
    const Value y = Conv2D(x, Next("conv2d").Get("kernel", {size, size, x.shape()[3], width}));
    const core::VariableScope layer = Next("batch_normalization");
    const auto per_channel = [&](const char* name, double first, bool trainable) {
      return layer.Get(name, {width},
                       {.initializer = core::Constant(first), .trainable = trainable});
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
      return BatchNorm(y, gamma, beta, mean, variance, kBatchNormEpsilon);

    const core::BatchNormResult batch = BatchNorm(y, gamma, beta, kBatchNormEpsilon);
    mean.AssignAdd((batch.mean - mean) * (1 - kBatchNormDecay));
    variance.AssignAdd((batch.unbiased_variance - variance) * (1 - kBatchNormDecay));
    return batch.y;
  }

  Value ResidualBlock(const Value& x) {
    const int64_t width = architecture_.conv_width;
    Value y = Convolve(Activate(Convolve(x, 3, width)), 3, width);
    if (architecture_.se_width > 0) y = SqueezeAndExcite(y);
    return Activate(x + y);
  }

  // The start of a head: a few planes, flattened in the model's layout.
  Value Summarize(const Value& trunk, int64_t planes) {
    Value x = Activate(Convolve(trunk, 1, planes, /*scaled=*/false));
    if (architecture_.layout == go::Layout::kNchw) x = Transpose(x, {0, 3, 1, 2});
    return Reshape(x, {core::kUnknown, planes * architecture_.input.points()});
  }

 private:
  core::VariableScope Next(const std::string& kind) {
    return scope_.Sub(LayerName(kind, counts_[kind]++));
  }

  Value SqueezeAndExcite(const Value& x) {
    const int64_t width = architecture_.conv_width;
    const Value hidden = Activate(Dense(Mean(x, {1, 2}), architecture_.se_width));
    const int64_t outputs = architecture_.se_bias ? 2 * width : width;
    const Value gates = Reshape(Dense(hidden, outputs), {core::kUnknown, 1, 1, outputs});
    if (!architecture_.se_bias) return x * Sigmoid(gates);
    const core::Values halves = Split(gates, {width, width}, 3);
    return x * Sigmoid(halves[0]) + halves[1];
  }

  core::VariableScope scope_;
  const Architecture& architecture_;
  Mode mode_;
  std::map<std::string, int> counts_;
};

// [batch, 1]: +1 where Black is to move, and -1 where White is.
Value MoverSign(const Value& planes, go::FeatureSet features) {
  std::vector<float> picker(go::NumPlanes(features));
  picker[go::BlackToMovePlane(features)] = 2;
  return MatMul(Mean(planes, {1, 2}), core::Tensor::Of({std::ssize(picker), 1}, picker)) + -1;
}

}  // namespace

std::string LayerName(std::string_view kind, int index) {
  return index == 0 ? std::string(kind) : fmt::format("{}_{}", kind, index);
}

core::TensorSpec InputSpec(go::InputFormat input, go::Layout layout, int64_t batch) {
  const int64_t size = input.board_size;
  const int64_t planes = go::NumPlanes(input.features);
  if (layout == go::Layout::kNchw) return {core::DType::kFloat32, {batch, planes, size, size}};
  return {core::DType::kFloat32, {batch, size, size, planes}};
}

Network::Network(const Architecture& architecture, uint64_t seed, core::Partitioner partitioner)
    : architecture_(architecture), partitioner_(partitioner), store_(seed) {
  TraceInference();  // Creates the variables.
  store_.GlobalStep();
}

Network::Network(const core::Checkpoint& checkpoint, const Architecture& assumed,
                 core::Partitioner partitioner)
    : Network(InferArchitecture(checkpoint, assumed), 0, partitioner) {
  std::vector<core::Variable> weights = store_.variables();
  std::erase(weights, store_.GlobalStep());
  checkpoint.Restore(weights);
  checkpoint.WarmStart({store_.GlobalStep()});
}

Prediction Network::operator()(const Value& planes, Mode mode) {
  LayerMaker layers(core::VariableScope(store_, {core::Reuse::kAuto, partitioner_}), architecture_,
                    mode);
  const Value input =
      architecture_.layout == go::Layout::kNchw ? Transpose(planes, {0, 2, 3, 1}) : planes;

  Value trunk = layers.Activate(layers.Convolve(input, 3, architecture_.conv_width));
  for (int i = 0; i < architecture_.trunk_layers; ++i) trunk = layers.ResidualBlock(trunk);

  const Value logits = layers.Dense(layers.Summarize(trunk, 2), architecture_.input.moves());
  const Value hidden = layers.Dense(layers.Summarize(trunk, 1), architecture_.fc_width);
  Value value = layers.Dense(layers.Activate(hidden), 1);
  if (architecture_.value_for_mover) value = value * MoverSign(input, architecture_.input.features);
  return {logits, Tanh(Reshape(value, {core::kUnknown}))};
}

core::Graph Network::TraceInference() {
  const auto predict = [this](const core::Values& inputs) {
    const Prediction prediction = (*this)(inputs[0], Mode::kInference);
    return core::Values{Softmax(prediction.logits), prediction.value};
  };
  return core::TraceGraph(predict,
                          {{kInputName, InputSpec(architecture_.input, architecture_.layout)}},
                          {kPolicyName, kValueName});
}

void Network::Save(const Path& prefix, const std::vector<core::Variable>& extra) const {
  std::vector<core::Variable> variables = ArchitectureVariables(architecture_);
  variables.insert(variables.end(), store_.variables().begin(), store_.variables().end());
  variables.insert(variables.end(), extra.begin(), extra.end());
  core::SaveCheckpoint(prefix, variables);
}

}  // namespace kifumill::net
