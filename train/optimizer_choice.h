#pragma once

#include "core/optimizer.h"
#include "train/options.h"

namespace kifumill::train {

core::Schedule MakeSchedule(const OptimizerOptions& options);

std::unique_ptr<core::Optimizer> MakeOptimizer(const OptimizerOptions& options,
                                               core::VariableStore& store);

}  // namespace kifumill::train
