#include "train/batch.h"

#include "preprocessing/evaluate_file.h"

namespace kifumill::train {
namespace {

template <typename From, typename To>
void CopyTurned(const std::vector<From>& from, int board_size, go::Symmetry symmetry, To* to) {
  const std::span images = go::Geometry::Of(board_size).images(symmetry);
  for (size_t i = 0; i < from.size(); ++i) to[images[i]] = from[i];
}

}  // namespace

Targets::Targets(const preprocessing::Example& example)
    : policy(example.pi),
      ownership(example.ownership),
      outcome(example.td_value.value_or(example.outcome)) {}

Sample::Sample(const preprocessing::Example& example, const net::Architecture& architecture)
    : planes(architecture.input.points()), targets(example) {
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
  float* x = planes.mutable_data();
  for (int64_t row = 0; row < size(); ++row) {
    x = std::ranges::copy(examples[row].x, x).out;
    SetTargets(row, Targets(examples[row]), 0);
  }
}

void Batch::Set(int64_t row, const Sample& sample, go::Symmetry symmetry) {
  std::vector<go::PlaneBits> bits(input.points());
  CopyTurned(sample.planes, input.board_size, symmetry, bits.data());
  const std::vector<uint8_t> bytes = UnpackPlanes(bits, NumPlanes(input.features), layout);
  std::ranges::copy(bytes, planes.mutable_data() + row * bytes.size());
  SetTargets(row, sample.targets, symmetry);
}

void Batch::SetTargets(int64_t row, const Targets& targets, go::Symmetry symmetry) {
  CopyTurned(targets.policy, input.board_size, symmetry,
             policies.mutable_data() + row * input.moves());
  CopyTurned(targets.ownership, input.board_size, symmetry,
             ownership.mutable_data() + row * input.points());
  outcomes.mutable_data()[row] = targets.outcome;
  has_ownership.mutable_data()[row] = targets.ownership.empty() ? 0 : 1;
}

}  // namespace kifumill::train
