#include "train/batch.h"

namespace kifumill::train {

Batch::Batch(const net::Architecture& architecture, int64_t size)
    : planes(core::Tensor::Uninitialized(
          net::InputSpec(architecture.input, architecture.layout, size))),
      policies(core::Tensor::Uninitialized({.shape = {size, architecture.input.moves()}})),
      outcomes(core::Tensor::Uninitialized({.shape = {size}})) {}

Batch::Batch(const net::Architecture& architecture,
             std::span<const preprocessing::Example> examples)
    : Batch(architecture, std::ssize(examples)) {
  float* x = planes.mutable_data();
  float* pi = policies.mutable_data();
  float* outcome = outcomes.mutable_data();
  for (const preprocessing::Example& example : examples) {
    x = std::ranges::copy(example.x, x).out;
    pi = std::ranges::copy(example.pi, pi).out;
    *outcome++ = example.outcome;
  }
}

}  // namespace kifumill::train
