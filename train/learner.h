#pragma once

#include <deque>

#include "core/channels.h"
#include "core/device.h"
#include "core/function.h"
#include "core/optimizer.h"
#include "store/history.h"
#include "train/batch.h"
#include "train/options.h"
#include "train/sliced_gradients.h"
#include "train/weight_average.h"

namespace kifumill::train {

using store::Losses;

// Training has ruined the network.
class Diverged : public Error {
 public:
  using Error::Error;
};

// Throws if this CPU cannot train as the options ask.
void CheckAvailable(const LearnerOptions& options);

net::Network RandomNetwork(const net::Architecture& architecture, const LearnerOptions& options);

// A network, its optimizer, and the traced step that joins them.
class Learner {
 public:
  // From random weights.
  Learner(const net::Architecture& architecture, const LearnerOptions& options);
  // From a checkpoint, with the optimizer's state if it has that too. See net::ArchitectureOf.
  Learner(const core::Checkpoint& checkpoint, const net::Architecture& assumed,
          const LearnerOptions& options);
  // From those weights.
  Learner(net::Network network, const LearnerOptions& options);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;

  // Returns the losses before the update. Throws Diverged, if they are not finite.
  Losses Step(const Batch& batch);
  // At most options.threads. It changes no result.
  void UseThreads(int threads) { pool_.Use(threads); }
  // For other work between steps, such as the making of a batch.
  const core::Device& device() const { return device_; }
  // Throws Diverged, if a variable is not finite.
  void CheckVariables();

  net::Network& network() { return network_; }
  // What a model is made of: a copy with the averaged weights, or else with the present ones.
  net::Network Snapshot() const;
  const net::Architecture& architecture() const { return network_.architecture(); }
  bool keeps_symmetry() const { return keeps_symmetry_; }
  int64_t global_step() const { return step_counter_.value().scalar<int64_t>(); }
  // Such as "avx512-fp32".
  std::string kernel() const;

 private:
  // With slices, the traced step takes the gradients. Otherwise it takes StepArguments, and gives
  // the losses.
  core::Values TraceSlicedStep(const core::Values& values);
  core::Values TraceWholeStep(const core::Values& arguments);
  void Apply(const core::Gradients& gradients);
  Losses Update(const Batch& batch);

  const LearnerOptions options_;
  net::Network network_;
  const bool keeps_symmetry_;
  std::optional<WeightAverage> average_;
  core::ChannelMap channels_;
  core::Variable step_counter_;
  std::unique_ptr<core::Optimizer> optimizer_;
  std::unique_ptr<SlicedGradients> slices_;  // Null unless CanSlice.
  // With slices and symmetry, one for each gradient, so that threads can share them.
  std::deque<core::Function> means_of_twins_;
  core::Function step_;
  ThreadPool pool_;
  core::Device device_;
  Random random_;
};

}  // namespace kifumill::train
