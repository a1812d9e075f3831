#include "train/objective.h"

#include "core/ops.h"
#include "net/patterns.h"

namespace kifumill::train {
namespace {

using core::Value;

// At each point p, what `planes` have at symmetry[p].
Value Turned(const Value& planes, const Value& symmetry, const net::Architecture& architecture) {
  const int64_t batch = planes.shape()[0];
  const int64_t points = architecture.input.points();
  const Value order = Split(symmetry, {points, 1}, 0)[0];
  const Value turned = architecture.layout == go::Layout::kNhwc
                           ? Gather(Reshape(planes, {batch, points, core::kUnknown}), order, 1)
                           : Gather(Reshape(planes, {batch, core::kUnknown, points}), order, 2);
  return ReshapeLike(turned, planes);
}

Value HalfSquaredWeights(const core::VariableStore& store) {
  Value sum = 0.0;
  for (const core::Variable& variable : store.TrainableVariables()) {
    if (variable.name().ends_with("/bias") || variable.name().ends_with("/beta")) continue;
    // A penalty on all its rows would make the table's gradient dense.
    if (variable.name() == net::kPatternTableName) continue;
    sum = sum + L2Loss(variable);
  }
  return sum;
}

// The cross-entropy of each point's owner, and the squared error of their sum.
Value OwnershipLoss(const net::Prediction& prediction, const BatchValues& batch, int board_size) {
  // Makes a typical error in the lead weigh about as much as those of all the points.
  constexpr double kLeadWeight = 0.02;
  const Value& x = prediction.ownership;
  const Value log_two_cosh = Abs(x) + Log(1 + Exp(Abs(x) * -2));
  const Value points = Mean(log_two_cosh - x * batch.ownership, {1});
  const Value lead = Square(prediction.lead - Sum(batch.ownership, {1}) / board_size);
  return Mean((points + lead * kLeadWeight) * batch.has_ownership);
}

}  // namespace

Objective ComputeObjective(net::Network& network, const core::ChannelMap& channels,
                           const LossOptions& weights, const BatchValues& batch,
                           const Value& symmetry) {
  const Value& planes = batch.planes;
  Value extra = 0.0;
  net::Prediction prediction;
  if (weights.graph_regularizer == 0) {
    prediction = network(planes, net::Mode::kTraining);
  } else {
    const Value neighbors = Turned(planes, symmetry, network.architecture());
    const net::Prediction both =
        network(core::Concat({planes, neighbors}, 0), net::Mode::kTraining);
    const core::IntList halves(2, planes.shape()[0]);
    const core::Values logits = Split(both.logits, halves, 0);
    const core::Values values = Split(both.value, halves, 0);
    prediction = {logits[0], values[0]};
    if (both.ownership.has_value()) {
      prediction.ownership = Split(both.ownership, halves, 0)[0];
      prediction.lead = Split(both.lead, halves, 0)[0];
    }
    const Value policy_gap = Gather(Softmax(logits[0]), symmetry, 1) - Softmax(logits[1]);
    extra = weights.graph_regularizer *
            Mean(Sum(Square(policy_gap), {1}) + Square(values[0] - values[1]));
  }
  if (prediction.ownership.has_value()) {
    extra = extra + weights.ownership *
                        OwnershipLoss(prediction, batch, network.architecture().input.board_size);
  }
  if (weights.l2 != 0) extra = extra + weights.l2 * HalfSquaredWeights(network.store());
  if (weights.gamma_penalty != 0) extra = extra + weights.gamma_penalty * channels.Penalty();

  const Value policy = -Mean(Sum(batch.policies * LogSoftmax(prediction.logits), {1}));
  const Value value = Mean(Square(prediction.value - batch.outcomes));
  return {policy + weights.value * value + extra, policy, value};
}

}  // namespace kifumill::train
