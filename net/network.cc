#include "net/network.h"

#include "core/function.h"
#include "core/ops.h"
#include "go/komi_planes.h"
#include "go/tactical_planes.h"
#include "net/first_layer.h"

namespace kifumill::net {
namespace {

using core::Value;

constexpr const char* kKomiName = "kifumill/komi";
constexpr const char* kBoardsName = "kifumill/boards";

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
  Value y = layers.ConvolveAndNormalize(x, 3, width, /*gain=*/1.5F);
  if (architecture.pooling && index % 2 == 1) {
    y = y + ForEachPoint(layers.Sub(LayerName("pooling", index / 2)).Dense(Mean(x, {1, 2}), width));
  }
  y = layers.ConvolveAndNormalize(layers.Activate(y), 3, width, /*gain=*/0.5F);
  if (architecture.se_width > 0) y = SqueezeAndExcite(layers, y);
  return layers.Activate(x + y);
}

}  // namespace

std::vector<std::string> OutputNames(bool with_territory) {
  if (with_territory) return {kPolicyName, kValueName, kScoreName, kOwnershipName};
  return {kPolicyName, kValueName};
}

std::vector<core::Shape> OutputShapes(go::InputFormat input, int64_t batch) {
  return {{batch, input.moves()}, {batch}, {batch}, {batch, input.points()}};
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
  weights_ = store_.variables();
  store_.GlobalStep();
}

Network::Network(const core::Checkpoint& checkpoint, const Architecture& assumed,
                 core::Partitioner partitioner)
    : Network(ArchitectureOf(checkpoint, assumed), 0, partitioner) {
  checkpoint.Restore(weights_);
  if (checkpoint.entries().contains(kKomiName)) set_komi(checkpoint.Read(kKomiName).scalar());
  if (checkpoint.entries().contains(kBoardsName)) {
    for (const int64_t size : checkpoint.Read(kBoardsName).Integers()) {
      experience_.boards.insert(static_cast<int>(size));
    }
  }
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
  const Value seen = architecture_.scores()
                         ? Split(input, {go::kNumTacticalPlanes, go::kNumKomiPlanes}, 3)[0]
                         : input;

  Value trunk = layers.Activate(FirstLayer(layers, seen, partitioner_.count));
  for (int i = 0; i < architecture_.trunk_layers; ++i) trunk = ResidualBlock(layers, trunk, i);
  return Heads(layers, input, trunk);
}

core::Graph Network::TraceInference() {
  const auto predict = [this](const core::Values& inputs) {
    const Prediction prediction = (*this)(inputs[0], Mode::kInference);
    core::Values outputs = {Softmax(prediction.at("policy")), prediction.at("value")};
    if (architecture_.scores()) {
      outputs.insert(outputs.end(), {prediction.at("score"), prediction.at("owners")});
    }
    return outputs;
  };
  return core::TraceGraph(predict,
                          {{kInputName, InputSpec(architecture_.input, architecture_.layout)}},
                          OutputNames(architecture_.scores()));
}

std::vector<core::Variable> Network::CheckpointVariables() const {
  std::vector<core::Variable> variables = ArchitectureVariables(architecture_);
  const auto& [komi, boards] = experience_;
  if (komi) variables.emplace_back(kKomiName, core::Tensor::Scalar(*komi));
  if (!boards.empty()) {
    variables.emplace_back(kBoardsName,
                           core::Tensor::Vector(std::vector(boards.begin(), boards.end())));
  }
  variables.insert(variables.end(), store_.variables().begin(), store_.variables().end());
  return variables;
}

void Network::Save(const Path& prefix) const {
  core::SaveCheckpoint(prefix, CheckpointVariables());
}

}  // namespace kifumill::net
