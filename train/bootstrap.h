#pragma once

#include "net/network.h"
#include "store/owner.h"

namespace kifumill::train {

// Throws if the run has a model already, or a checkpoint beyond the first.
void CheckNotBegun(const store::RunDirectory& run);

// Makes `network` the first checkpoint and model of a run that has no model.
void Bootstrap(const store::RunOwner& owner, net::Network& network);

}  // namespace kifumill::train
