#include "net/network.h"

#include "core/function.h"
#include "core/ops.h"
#include "net/first_layer.h"

namespace kifumill::net {
namespace {

using core::Value;

constexpr const char* kKomiName = "kifumill/komi";

// [batch, 1, 1, channels], to stand for each point.
Value ForEachPoint(const Value& x) { return Reshape(x, {core::kUnknown, 1, 1, x.shape()[1]}); }

Value SqueezeAndExcite(LayerMaker& layers, const Value& x) {
  const Architecture& architecture = layers.architecture();
  const int64_t width = architecture.conv_width;
  const Value hidden = layers.Activate(layers.Dense(Mean(x, {1, 2}), architecture.se_width));
  const Value gates = ForEachPoint(layers.Dense(hidden, architecture.se_bias ? 2 * width : width));
  if (!architecture.se_bias) return x * Sigmoid(gates);
  const core::Values halves = Split(gates, {width, width}, 3);
  return x * Sigmoid(halves[0]) + halves[1];
}

Value ResidualBlock(LayerMaker& layers, const Value& x, int index) {
  const Architecture& architecture = layers.architecture();
  const int64_t width = architecture.conv_width;
  Value y = layers.Normalize(layers.Convolve(x, 3, width));
  if (architecture.pooling && index % 2 == 1) {
    y = y + ForEachPoint(layers.Sub(LayerName("pooling", index / 2)).Dense(Mean(x, {1, 2}), width));
  }
  y = layers.Normalize(layers.Convolve(layers.Activate(y), 3, width));
  if (architecture.se_width > 0) y = SqueezeAndExcite(layers, y);
  return layers.Activate(x + y);
}

// `sign` turns the heads' view into Black's.
Prediction MinigoHeads(LayerMaker& layers, const Value& trunk, const Value& sign) {
  const Architecture& architecture = layers.architecture();
  // A few planes, flattened in the model's layout.
  const auto summarize = [&](int64_t planes) {
    Value x = layers.Activate(layers.Normalize(layers.Convolve(trunk, 1, planes), false));
    if (architecture.layout == go::Layout::kNchw) x = Transpose(x, {0, 3, 1, 2});
    return Reshape(x, {core::kUnknown, planes * architecture.input.points()});
  };
  const Value logits = layers.Dense(summarize(2), architecture.input.moves());
  const Value hidden = layers.Activate(layers.Dense(summarize(1), architecture.fc_width));
  Value value = layers.Dense(hidden, 1);
  if (sign.has_value()) value = value * sign;
  return {{"policy", logits}, {"value", Tanh(Reshape(value, {core::kUnknown}))}};
}

// One convolution says all that is said of each point, and one small network all that is said of
// the board.
Prediction PoolingHeads(LayerMaker layers, const Value& trunk, const Value& sign) {
  const int64_t points = layers.architecture().input.points();
  const Value planes = Transpose(layers.Convolve(trunk, 1, 2), {0, 3, 1, 2});
  const core::Values local =
      Split(Reshape(planes, {core::kUnknown, 2 * points}), {points, points}, 1);
  const Value hidden = layers.Dense(Mean(trunk, {1, 2}), layers.architecture().fc_width);
  const core::Values global = Split(layers.Dense(layers.Activate(hidden), 3), {1, 1, 1}, 1);

  const auto for_black = [&](const Value& x) { return sign.has_value() ? x * sign : x; };
  return {{"policy", core::Concat({local[0], global[0]}, 1)},
          {"value", Tanh(Reshape(for_black(global[1]), {core::kUnknown}))},
          {"ownership", for_black(local[1])},
          {"lead", Reshape(for_black(global[2]), {core::kUnknown})}};
}

// [batch, 1]: +1 where Black is to move, and -1 where White is.
Value MoverSign(const Value& planes, go::FeatureSet features) {
  std::vector<float> picker(go::NumPlanes(features));
  picker[go::BlackToMovePlane(features)] = 2;
  return MatMul(Mean(planes, {1, 2}), core::Tensor::Of({std::ssize(picker), 1}, picker)) + -1;
}

}  // namespace

core::TensorSpec InputSpec(go::InputFormat input, go::Layout layout, int64_t batch) {
  const int64_t size = input.board_size;
  const int64_t planes = go::NumPlanes(input.features);
  if (layout == go::Layout::kNchw) return {core::DType::kFloat32, {batch, planes, size, size}};
  return {core::DType::kFloat32, {batch, size, size, planes}};
}

Network::Network(const Architecture& architecture, uint64_t seed, core::Partitioner partitioner)
    : architecture_(architecture), partitioner_(partitioner), store_(seed) {
  TraceInference();  // Creates the variables.
  weights_ = store_.variables();
  store_.GlobalStep();
}

Network::Network(const core::Checkpoint& checkpoint, const Architecture& assumed,
                 core::Partitioner partitioner)
    : Network(ArchitectureOf(checkpoint, assumed), 0, partitioner) {
  checkpoint.Restore(weights_);
  if (checkpoint.entries().contains(kKomiName)) komi_ = checkpoint.Read(kKomiName).scalar();
  checkpoint.WarmStart({store_.GlobalStep()});

  std::map<std::string, std::string> averages;
  for (const core::Variable& weight : weights_) {
    averages[weight.name()] = fmt::format("{}/{}", weight.name(), kAverageName);
  }
  checkpoint.WarmStart(weights_, averages);
}

Prediction Network::operator()(const Value& planes, Mode mode) {
  LayerMaker layers(core::VariableScope(store_, {core::Reuse::kAuto, partitioner_}), architecture_,
                    mode);
  const Value input =
      architecture_.layout == go::Layout::kNchw ? Transpose(planes, {0, 2, 3, 1}) : planes;

  Value trunk = layers.Activate(layers.Normalize(FirstLayer(layers, input, partitioner_.count)));
  for (int i = 0; i < architecture_.trunk_layers; ++i) trunk = ResidualBlock(layers, trunk, i);

  const Value sign =
      architecture_.value_for_mover ? MoverSign(input, architecture_.input.features) : Value();
  return architecture_.pooling ? PoolingHeads(layers.Sub("heads"), trunk, sign)
                               : MinigoHeads(layers, trunk, sign);
}

core::Graph Network::TraceInference() {
  const auto predict = [this](const core::Values& inputs) {
    const Prediction prediction = (*this)(inputs[0], Mode::kInference);
    return core::Values{Softmax(prediction.at("policy")), prediction.at("value")};
  };
  return core::TraceGraph(predict,
                          {{kInputName, InputSpec(architecture_.input, architecture_.layout)}},
                          {kPolicyName, kValueName});
}

std::vector<core::Variable> Network::CheckpointVariables() const {
  std::vector<core::Variable> variables = ArchitectureVariables(architecture_);
  if (komi_) variables.emplace_back(kKomiName, core::Tensor::Scalar(*komi_));
  variables.insert(variables.end(), store_.variables().begin(), store_.variables().end());
  return variables;
}

void Network::Save(const Path& prefix) const {
  core::SaveCheckpoint(prefix, CheckpointVariables());
}

}  // namespace kifumill::net
