#pragma once

#include "core/variable_store.h"

namespace kifumill::train {

// A running average of weights. It takes out the noise of the last steps, as a low learning rate
// would, while training goes on at a high one. It lives in the store, so checkpoints keep it.
class WeightAverage {
 public:
  // Over about the last `steps`; while there have been few, over the newest tenth of them.
  WeightAverage(core::VariableStore& store, std::vector<core::Variable> weights, int64_t steps);

  // After each step.
  void Update(int64_t global_step);

  // In the order of the weights.
  const std::vector<core::Variable>& means() const { return means_; }

 private:
  std::vector<core::Variable> weights_;
  std::vector<core::Variable> means_;
  int64_t steps_;
};

}  // namespace kifumill::train
