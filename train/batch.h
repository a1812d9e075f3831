#pragma once

#include "net/network.h"
#include "preprocessing/example.h"

namespace kifumill::train {

// The inputs and targets of one training step.
struct Batch {
  // Uninitialized.
  Batch(const net::Architecture& architecture, int64_t size);
  // The examples must have the architecture's shape and layout.
  Batch(const net::Architecture& architecture, std::span<const preprocessing::Example> examples);

  int64_t size() const { return outcomes.size(); }

  core::Tensor planes;
  core::Tensor policies;
  core::Tensor outcomes;
};

}  // namespace kifumill::train
