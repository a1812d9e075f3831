#include "train/objective.h"

#include "core/ops.h"
#include "net/first_layer.h"
#include "train/targets.h"

namespace kifumill::train {
namespace {

using core::Value;

// At each point p, what `planes` have at symmetry[p].
Value Turned(const Value& planes, const Value& symmetry, const net::Architecture& architecture) {
  const int64_t batch = planes.shape()[0];
  const int64_t points = planes.shape()[2] * planes.shape()[2];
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
    // A penalty on all its rows would make a table's gradient dense.
    if (net::IsLookupTable(variable.name())) continue;
    sum = sum + L2Loss(variable);
  }
  return sum;
}

// Predicts for the planes and their images together, and adds the gap between the two to `total`.
net::Prediction PredictWithNeighbors(net::Network& network, const Value& planes,
                                     const Value& symmetry, double weight, Value& total) {
  const Value neighbors = Turned(planes, symmetry, network.architecture());
  net::Prediction own;
  net::Prediction theirs;
  for (const auto& [head, both] :
       network(core::Concat({planes, neighbors}, 0), net::Mode::kTraining)) {
    const core::Values halves = Split(both, core::IntList(2, planes.shape()[0]), 0);
    own[head] = halves[0];
    theirs[head] = halves[1];
  }
  const Value policy_gap = Gather(Softmax(own["policy"]), symmetry, 1) - Softmax(theirs["policy"]);
  const Value value_gap = own["value"] - theirs["value"];
  total = total + weight * Mean(Sum(Square(policy_gap), {1}) + Square(value_gap));
  return own;
}

}  // namespace

core::Values StepArguments(const Batch& batch, const core::Tensor& symmetry) {
  core::Values arguments = {batch.planes, symmetry};
  for (const Target& target : Targets()) {
    const Batch::Wanted& wanted = batch.targets.at(target.head);
    arguments.insert(arguments.end(), {wanted.values, wanted.present});
  }
  return arguments;
}

Objective ComputeObjective(net::Network& network, const core::ChannelMap& channels,
                           const LossOptions& weights, const core::Values& arguments) {
  auto next = arguments.begin();
  const Value& planes = *next++;
  const Value& symmetry = *next++;
  Objective objective = {.total = 0.0};
  Value& total = objective.total;
  const net::Prediction prediction =
      weights.graph_regularizer == 0
          ? network(planes, net::Mode::kTraining)
          : PredictWithNeighbors(network, planes, symmetry, weights.graph_regularizer, total);
  for (const Target& target : Targets()) {
    const Value& wanted = *next++;
    const Value& present = *next++;
    if (!prediction.contains(target.head)) continue;
    const Value loss = Mean(target.loss(prediction, wanted) * present);
    objective.losses[target.head] = loss;
    total = total + (target.weight ? weights.*target.weight * loss : loss);
  }
  if (weights.l2 != 0) total = total + weights.l2 * HalfSquaredWeights(network.store());
  if (weights.gamma_penalty != 0) total = total + weights.gamma_penalty * channels.Penalty();
  return objective;
}

}  // namespace kifumill::train
