#pragma once

#include "net/network.h"
#include "preprocessing/example.h"

namespace kifumill::train {

// What the network should predict for an example.
struct Targets {
  explicit Targets(const preprocessing::Example& example);

  std::vector<float> policy;
  std::vector<int8_t> ownership;  // Empty if the example has none.
  float outcome;                  // Or its TD value, if it has one.
};

// What training needs of an example, with its planes as bits.
struct Sample {
  // Throws if the example does not fit the network.
  Sample(const preprocessing::Example& example, const net::Architecture& architecture);

  std::vector<go::PlaneBits> planes;
  Targets targets;
};

// The inputs and targets of one training step.
struct Batch {
  // Each row must then be Set.
  Batch(const net::Architecture& architecture, int64_t size);
  // The examples must have the architecture's shape and layout. Their planes may hold any values.
  Batch(const net::Architecture& architecture, std::span<const preprocessing::Example> examples);

  void Set(int64_t row, const Sample& sample, go::Symmetry symmetry);
  int64_t size() const { return outcomes.size(); }

  go::InputFormat input;
  go::Layout layout;
  core::Tensor planes;
  core::Tensor policies;
  core::Tensor outcomes;
  core::Tensor ownership;
  core::Tensor has_ownership;

 private:
  void SetTargets(int64_t row, const Targets& targets, go::Symmetry symmetry);
};

}  // namespace kifumill::train
