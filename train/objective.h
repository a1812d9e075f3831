#pragma once

#include "core/channels.h"
#include "net/network.h"
#include "train/options.h"

namespace kifumill::train {

struct Objective {
  core::Value total;
  core::Value policy;  // Cross-entropy.
  core::Value value;   // Mean squared error.
};

// A Batch, in a trace.
struct BatchValues {
  core::Value planes;
  core::Value policies;
  core::Value outcomes;
  core::Value ownership;
  core::Value has_ownership;
};

// Runs the network in training mode and scores it. The graph regularizer's neighbour of a position
// is its image under `symmetry`, given as a permutation of the moves.
Objective ComputeObjective(net::Network& network, const core::ChannelMap& channels,
                           const LossOptions& weights, const BatchValues& batch,
                           const core::Value& symmetry);

}  // namespace kifumill::train
