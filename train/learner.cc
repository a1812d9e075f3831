#include "train/learner.h"

#include <cmath>

#include <glog/logging.h>

#include "core/kernels/extensions.h"
#include "core/kernels/subnormals.h"
#include "go/geometry.h"
#include "train/objective.h"
#include "train/optimizer_choice.h"

namespace kifumill::train {
namespace {

bool UsesBf16(const LearnerOptions& options) {
  const bool possible = core::SupportsBf16() && options.path == core::KernelPath::kAvx512;
  if (options.precision == Precision::kBf16 && !possible) {
    Fail("bf16 needs a CPU with AVX-512 BF16, and the avx512 kernels");
  }
  if (options.precision != Precision::kBf16) {
    return options.precision != Precision::kFp32 && core::HasFastBf16(options.path);
  }
  if (!core::HasFastBf16(options.path)) {
    LOG_FIRST_N(WARNING, 1) << "On this CPU, bf16 trains more slowly than fp32";
  }
  return true;
}

}  // namespace

void CheckAvailable(const LearnerOptions& options) { UsesBf16(options); }

Learner::Learner(const net::Architecture& architecture, const LearnerOptions& options)
    : Learner(net::Network(architecture, options.seed, {options.partitions, -1}), options) {}

Learner::Learner(const core::Checkpoint& checkpoint, const net::Architecture& assumed,
                 const LearnerOptions& options)
    : Learner(net::Network(checkpoint, assumed, {options.partitions, -1}), options) {
  checkpoint.WarmStart(network_.store().variables());
}

Learner::Learner(net::Network network, const LearnerOptions& options)
    : options_(options),
      network_(std::move(network)),
      channels_(network_.TraceInference(), network_.store()),
      step_counter_(network_.store().GlobalStep()),
      optimizer_(MakeOptimizer(options.optimizer, network_.store())),
      step_([this](const core::Values& inputs) { return TraceStep(inputs); }),
      pool_(options.threads),
      device_{
          .path = options.path, .pool = &pool_, .bf16 = UsesBf16(options), .updates_at_once = true},
      random_(options.seed, global_step()) {
  optimizer_->CreateSlots(network_.store().TrainableVariables());
  if (options.average_steps > 0)
    average_.emplace(network_.store(), network_.weights(), options.average_steps);
}

core::Values Learner::TraceStep(const core::Values& inputs) {
  core::GradientTape tape;
  const Objective loss = ComputeObjective(network_, channels_, options_.loss, inputs);
  core::Gradients gradients = tape.Differentiate(loss.total, network_.store().TrainableVariables());
  if (options_.optimizer.clip_norm > 0)
    gradients = ClipByGlobalNorm(gradients, options_.optimizer.clip_norm);
  optimizer_->Apply(gradients);
  return {loss.total, loss.losses.at("policy"), loss.losses.at("value")};
}

Losses Learner::Step(const Batch& batch) {
  const auto symmetry = static_cast<go::Symmetry>(1 + random_.Below(go::kNumSymmetries - 1));
  const std::span images = go::Geometry::Of(batch.board_size()).images(symmetry);
  const int64_t step = global_step() + 1;

  const core::DeviceScope scope(device_);
  const core::SubnormalMode mode(/*flush=*/true);
  const core::Values losses = step_(StepArguments(
      batch, core::Tensor::Vector(std::vector<int32_t>(images.begin(), images.end()))));
  const float total = losses[0].tensor().scalar();
  if (!std::isfinite(total)) {
    throw Diverged(
        fmt::format("the loss is not finite at step {}; try a lower learning rate", step));
  }
  if (architecture().scores()) network_.AddBoard(batch.board_size());
  if (average_) average_->Update(global_step());
  return {total, losses[1].tensor().scalar(), losses[2].tensor().scalar()};
}

net::Network Learner::Snapshot() const {
  net::Network copy(architecture(), 0);
  copy.set_experience(network_.experience());
  copy.store().GlobalStep().Assign(step_counter_);
  const std::vector<core::Variable>& weights = network_.weights();
  for (size_t i = 0; i < weights.size(); ++i) {
    copy.store().Get(weights[i].name()).Assign((average_ ? average_->means() : weights)[i]);
  }
  return copy;
}

void Learner::CheckVariables() {
  for (const core::Variable& variable : network_.store().variables()) {
    if (IsFinite(variable.value())) continue;
    throw Diverged(fmt::format("\"{}\" is not finite at step {}; try a lower learning rate",
                               variable.name(), global_step()));
  }
}

std::string Learner::kernel() const {
  return fmt::format("{}-{}", Name(device_.path), device_.bf16 ? "bf16" : "fp32");
}

}  // namespace kifumill::train
