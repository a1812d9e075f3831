#pragma once

#include "net/layer_maker.h"

namespace kifumill::net {

// The names that Minigo gives the graph's ends.
inline constexpr const char* kInputName = "pos_tensor";
inline constexpr const char* kPolicyName = "policy_output";
inline constexpr const char* kValueName = "value_output";

// A checkpoint may hold a running average of each variable, under this name inside the variable's.
inline constexpr const char* kAverageName = "ExponentialMovingAverage";

// A batch of float planes.
core::TensorSpec InputSpec(go::InputFormat input, go::Layout layout,
                           int64_t batch = core::kUnknown);

// The outputs of the heads, by name. All but the policy are for Black, and only the pooling network
// has the last two.
//
//   policy      [batch, moves]: logits
//   value       [batch]
//   ownership   [batch, points], before a tanh
//   lead        [batch], in points of area divided by the board's size
using Prediction = std::map<std::string_view, core::Value>;

// The network and its variables. This is its one definition: training differentiates it, and
// freezing its trace gives the model file.
class Network {
 public:
  // With random weights.
  Network(const Architecture& architecture, uint64_t seed, core::Partitioner partitioner = {});
  // With the weights and the global step of a checkpoint, ours or Minigo's; with the averaged
  // weights, if it has them. See ArchitectureOf.
  explicit Network(const core::Checkpoint& checkpoint, const Architecture& assumed = {},
                   core::Partitioner partitioner = {});

  Prediction operator()(const core::Value& planes, Mode mode);

  // From kInputName to kPolicyName and kValueName, reading the variables.
  core::Graph TraceInference();

  // All that the store holds, with the architecture and the komi.
  std::vector<core::Variable> CheckpointVariables() const;
  void Save(const Path& prefix) const;

  // What its games are played with, if that is known. Checkpoints and models state it.
  std::optional<float> komi() const { return komi_; }
  void set_komi(std::optional<float> komi) { komi_ = komi; }

  const Architecture& architecture() const { return architecture_; }
  core::VariableStore& store() { return store_; }
  // The store's variables without the global step, or what an optimizer adds.
  const std::vector<core::Variable>& weights() const { return weights_; }

 private:
  Architecture architecture_;
  core::Partitioner partitioner_;
  core::VariableStore store_;
  std::vector<core::Variable> weights_;
  std::optional<float> komi_;
};

}  // namespace kifumill::net
