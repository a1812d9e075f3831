#pragma once

#include "core/variable_store.h"
#include "net/architecture.h"

namespace kifumill::net {

// The names that Minigo gives the graph's ends.
inline constexpr const char* kInputName = "pos_tensor";
inline constexpr const char* kPolicyName = "policy_output";
inline constexpr const char* kValueName = "value_output";

// As TensorFlow numbers layers: "conv2d", "conv2d_1", and so on.
std::string LayerName(std::string_view kind, int index);

// A batch of float planes.
core::TensorSpec InputSpec(go::InputFormat input, go::Layout layout,
                           int64_t batch = core::kUnknown);

enum class Mode {
  kInference,
  kTraining,  // Batch norm uses the batch's statistics, and updates its moving ones.
};

struct Prediction {
  core::Value logits;  // [batch, moves]
  core::Value value;   // [batch], for Black
};

// Minigo's network and its variables. This is its one definition: training differentiates it, and
// freezing its trace gives the model file.
class Network {
 public:
  // With random weights.
  Network(const Architecture& architecture, uint64_t seed, core::Partitioner partitioner = {});
  // With the weights and the global step of a checkpoint, ours or Minigo's. See InferArchitecture.
  explicit Network(const core::Checkpoint& checkpoint, const Architecture& assumed = {},
                   core::Partitioner partitioner = {});

  Prediction operator()(const core::Value& planes, Mode mode);

  // From kInputName to kPolicyName and kValueName, reading the variables.
  core::Graph TraceInference();

  // All that the store holds, with the architecture and `extra`.
  void Save(const Path& prefix, const std::vector<core::Variable>& extra = {}) const;

  const Architecture& architecture() const { return architecture_; }
  core::VariableStore& store() { return store_; }

 private:
  Architecture architecture_;
  core::Partitioner partitioner_;
  core::VariableStore store_;
};

}  // namespace kifumill::net
