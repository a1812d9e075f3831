#include "train/batch.h"

#include "preprocessing/evaluate_file.h"

namespace kifumill::train {

Sample::Sample(const preprocessing::Example& example, const net::Architecture& architecture)
    : planes(architecture.input.points()),
      policy(example.pi),
      ownership(example.ownership),
      outcome(example.td_value.value_or(example.outcome)) {
  PackExample(example, architecture.input, architecture.layout, planes);
}

Batch::Batch(const net::Architecture& architecture, int64_t size)
    : input(architecture.input),
      layout(architecture.layout),
      planes(core::Tensor::Uninitialized(net::InputSpec(input, layout, size))),
      policies(core::Tensor::Uninitialized({.shape = {size, input.moves()}})),
      outcomes(core::Tensor::Uninitialized({.shape = {size}})),
      ownership(core::Tensor::Zeros({.shape = {size, input.points()}})),
      has_ownership(core::Tensor::Uninitialized({.shape = {size}})) {}

Batch::Batch(const net::Architecture& architecture,
             std::span<const preprocessing::Example> examples)
    : Batch(architecture, std::ssize(examples)) {
  for (int64_t row = 0; row < size(); ++row) Set(row, Sample(examples[row], architecture), 0);
}

void Batch::Set(int64_t row, const Sample& sample, go::Symmetry symmetry) {
  const std::span images = go::Geometry::Of(input.board_size).images(symmetry);
  const auto copy_turned = [&](const auto& from, auto* to) {
    for (size_t i = 0; i < from.size(); ++i) to[images[i]] = from[i];
  };
  std::vector<go::PlaneBits> bits(input.points());
  copy_turned(sample.planes, bits.data());
  const std::vector<uint8_t> bytes = UnpackPlanes(bits, NumPlanes(input.features), layout);
  std::ranges::copy(bytes, planes.mutable_data() + row * bytes.size());

  copy_turned(sample.policy, policies.mutable_data() + row * input.moves());
  copy_turned(sample.ownership, ownership.mutable_data() + row * input.points());
  outcomes.mutable_data()[row] = sample.outcome;
  has_ownership.mutable_data()[row] = sample.ownership.empty() ? 0 : 1;
}

}  // namespace kifumill::train
