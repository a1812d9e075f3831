#pragma once

#include "net/network.h"
#include "preprocessing/example.h"

namespace kifumill::train {

// What training needs of an example, with its planes as bits.
struct Sample {
  // Throws if the example does not fit the network.
  Sample(const preprocessing::Example& example, const net::Architecture& architecture);

  std::vector<go::PlaneBits> planes;
  std::vector<float> policy;
  std::vector<int8_t> ownership;  // Empty if the example has none.
  float outcome;                  // Or its TD value, if it has one.
};

// The inputs and targets of one training step.
struct Batch {
  // Each row must then be Set.
  Batch(const net::Architecture& architecture, int64_t size);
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
};

}  // namespace kifumill::train
