#include "core/schedules.h"

#include <numbers>

#include "core/ops.h"

namespace kifumill::core {

Schedule PiecewiseConstant(const std::vector<int64_t>& boundaries,
                           const std::vector<double>& rates) {
  if (rates.size() != boundaries.size() + 1 || !std::ranges::is_sorted(boundaries)) {
    Fail("a piecewise schedule needs rising boundaries, and one more rate than boundaries");
  }
  return Schedule([=](const Value& step) {
    Value rate = rates[0];
    for (size_t i = 0; i < boundaries.size(); ++i) {
      rate = Where(step > boundaries[i], rates[i + 1], rate);
    }
    return rate;
  });
}

Schedule CosineDecay(double rate, int64_t steps, double final_fraction) {
  if (steps < 1) Fail("a cosine schedule needs at least one step");
  return Schedule([=](const Value& step) {
    const Value remaining = (Cos(Minimum(step / steps, 1) * std::numbers::pi) + 1) / 2;
    return rate * (final_fraction + (1 - final_fraction) * remaining);
  });
}

Schedule InverseSqrtDecay(double rate, int64_t steps) {
  if (steps < 1) Fail("an inverse square root schedule needs at least one step");
  return Schedule([=](const Value& step) { return rate / Sqrt(Maximum(step / steps, 1)); });
}

Schedule WarmUp(int64_t steps, const Schedule& schedule) {
  if (steps < 1) return schedule;
  return Schedule(
      [=](const Value& step) { return schedule(step) * Minimum((step + 1) / steps, 1); });
}

}  // namespace kifumill::core
