#include "train/learner.h"

#include <cmath>

#include <glog/logging.h>

#include "core/kernels/extensions.h"
#include "core/kernels/subnormals.h"
#include "game/symmetries.h"
#include "net/symmetric_weights.h"
#include "train/objective.h"
#include "train/optimizer_choice.h"

namespace kifumill::train {
namespace {

// Where a symmetry other than the identity, if there is one, takes each cell and then each move.
core::Tensor DrawImages(const game::Symmetries& symmetries, Random& random) {
  const std::span all = symmetries.all();
  const game::Symmetry symmetry = all.size() > 1 ? all[1 + random.Below(all.size() - 1)] : 0;
  std::vector<int32_t> images;
  for (const std::span part : {symmetries.cell_images(symmetry), symmetries.images(symmetry)}) {
    images.insert(images.end(), part.begin(), part.end());
  }
  return core::Tensor::Vector(images);
}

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

net::Network RandomNetwork(const net::Architecture& architecture, const LearnerOptions& options) {
  net::Network network(architecture, options.seed, {options.partitions, -1});
  if (options.symmetric) MakeSymmetric(network);
  return network;
}

Learner::Learner(const net::Architecture& architecture, const LearnerOptions& options)
    : Learner(RandomNetwork(architecture, options), options) {}

Learner::Learner(const core::Checkpoint& checkpoint, const net::Architecture& assumed,
                 const LearnerOptions& options)
    : Learner(net::Network(checkpoint, assumed, {options.partitions, -1}), options) {
  checkpoint.WarmStart(network_.store().variables());
}

Learner::Learner(net::Network network, const LearnerOptions& options)
    : options_(options),
      network_(std::move(network)),
      keeps_symmetry_(options.symmetric && IsSymmetric(network_)),
      channels_(network_.TraceInference(), network_.store()),
      step_counter_(network_.store().GlobalStep()),
      optimizer_(MakeOptimizer(options.optimizer, network_.store())),
      step_([this](const core::Values& inputs) {
        return slices_ ? TraceSlicedStep(inputs) : TraceWholeStep(inputs);
      }),
      pool_(options.threads),
      device_{
          .path = options.path, .pool = &pool_, .bf16 = UsesBf16(options), .updates_at_once = true},
      random_(options.seed, global_step()) {
  optimizer_->CreateSlots(network_.store().TrainableVariables());
  if (CanSlice(architecture(), options.loss)) {
    slices_ = std::make_unique<SlicedGradients>(network_, options.loss, options.threads);
  }
  if (slices_ && keeps_symmetry_) {
    for (const core::Variable& variable : slices_->Variables()) {
      means_of_twins_.emplace_back([this, variable](const core::Values& gradient) {
        return core::Values{MeanOfTwins(architecture(), variable, gradient[0])};
      });
    }
  }
  if (options.average_steps > 0)
    average_.emplace(network_.store(), network_.weights(), options.average_steps);
}

void Learner::Apply(const core::Gradients& gradients) {
  const double most = options_.optimizer.clip_norm;
  optimizer_->Apply(most > 0 ? ClipByGlobalNorm(gradients, most) : gradients);
}

core::Values Learner::TraceSlicedStep(const core::Values& values) {
  core::Gradients gradients;
  for (const core::Variable& variable : slices_->Variables()) {
    gradients.push_back({variable, values[gradients.size()]});
  }
  Apply(gradients);
  return {};
}

core::Values Learner::TraceWholeStep(const core::Values& arguments) {
  core::GradientTape tape;
  const Objective loss = ComputeObjective(network_, net::Mode::kTraining, options_.loss, arguments);
  const core::Value total = WithPenalties(loss.total, network_, channels_, options_.loss);
  core::Gradients gradients = tape.Differentiate(total, network_.store().TrainableVariables());
  if (keeps_symmetry_) {
    for (core::Gradient& gradient : gradients) {
      gradient.values = MeanOfTwins(architecture(), gradient.variable, gradient.values);
    }
  }
  Apply(gradients);
  return {total, loss.losses.at("policy"), loss.losses.at("value")};
}

Losses Learner::Update(const Batch& batch) {
  const core::Tensor symmetry = DrawImages(batch.input.game().symmetries(), random_);
  if (slices_) {
    SlicedGradients::Result result = slices_->Compute(batch, symmetry);
    device_.ForEach(std::ssize(means_of_twins_), [&](int64_t i) {
      result.gradients[i] = means_of_twins_[i]({result.gradients[i]})[0];
    });
    step_(result.gradients);
    return result.losses;
  }
  const core::Values losses = step_(StepArguments(batch, symmetry));
  return {losses[0].tensor().scalar(), losses[1].tensor().scalar(), losses[2].tensor().scalar()};
}

Losses Learner::Step(const Batch& batch) {
  const int64_t step = global_step() + 1;

  const core::DeviceScope scope(device_);
  const core::SubnormalMode mode(/*flush=*/true);
  const Losses losses = Update(batch);
  if (!std::isfinite(losses.total)) {
    throw Diverged(
        fmt::format("the loss is not finite at step {}; give a lower --learning_rate", step));
  }
  if (architecture().scores()) network_.AddBoard(batch.board_size());
  if (average_) average_->Update(global_step());
  return losses;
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
    throw Diverged(fmt::format("\"{}\" is not finite at step {}; give a lower --learning_rate",
                               variable.name(), global_step()));
  }
}

std::string Learner::kernel() const {
  return fmt::format("{}-{}", Name(device_.path), device_.bf16 ? "bf16" : "fp32");
}

}  // namespace kifumill::train
