#pragma once

#include <functional>

#include "core/value.h"

namespace kifumill::core {

// The learning rate as a function of the global step. Both are float32 scalars, so a schedule is
// part of a traced training step.
class Schedule {
 public:
  Schedule(double constant) : rate_([=](const Value&) { return Value(constant); }) {}
  explicit Schedule(std::function<Value(const Value& step)> rate) : rate_(std::move(rate)) {}

  Value operator()(const Value& step) const { return rate_(step); }

 private:
  std::function<Value(const Value&)> rate_;
};

// rates[0] up to and including step boundaries[0], then rates[1], and so on. Throws unless the
// boundaries rise and there is one more rate than boundaries.
Schedule PiecewiseConstant(const std::vector<int64_t>& boundaries,
                           const std::vector<double>& rates);

// Half a cosine from `rate` down to `final_fraction` of it, which it reaches at `steps` and keeps.
Schedule CosineDecay(double rate, int64_t steps, double final_fraction = 0);

// `rate` up to `steps`, and from there in proportion to 1 / sqrt(step). It needs no planned end.
Schedule InverseSqrtDecay(double rate, int64_t steps);

// `schedule`, scaled by (step + 1) / steps until that is 1.
Schedule WarmUp(int64_t steps, const Schedule& schedule);

}  // namespace kifumill::core
