#include "train/targets.h"

#include <cmath>

#include "core/ops.h"

namespace kifumill::train {
namespace {

using core::Value;

Value PolicyLoss(const net::Prediction& prediction, const Value& wanted) {
  return -Sum(wanted * LogSoftmax(prediction.at("policy")), {1});
}

Value ValueLoss(const net::Prediction& prediction, const Value& wanted) {
  return Square(prediction.at("value") - wanted);
}

// The cross-entropy of each point's owner, and the squared error of their sum.
Value OwnershipLoss(const net::Prediction& prediction, const Value& owners) {
  // Makes a typical error in the lead weigh about as much as those of all the points.
  constexpr double kLeadWeight = 0.02;
  const double board_size = std::sqrt(static_cast<double>(owners.shape()[1]));
  const Value& x = prediction.at("ownership");
  const Value log_two_cosh = Abs(x) + Log(1 + Exp(Abs(x) * -2));
  const Value points = Mean(log_two_cosh - x * owners, {1});
  const Value lead = Square(prediction.at("lead") - Sum(owners, {1}) / board_size);
  return points + lead * kLeadWeight;
}

}  // namespace

const std::vector<Target>& Targets() {
  using preprocessing::KeyIndex;
  static const std::vector<Target> kTargets = {
      {"policy", {KeyIndex("pi")}, PolicyLoss, nullptr},
      {"value",
       {KeyIndex("td_value"), KeyIndex("outcome")},
       ValueLoss,
       &LossOptions::value,
       /*needs_komi=*/true},
      {"ownership", {KeyIndex("ownership")}, OwnershipLoss, &LossOptions::ownership},
  };
  return kTargets;
}

}  // namespace kifumill::train
