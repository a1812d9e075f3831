#pragma once

#include "net/network.h"
#include "store/run_directory.h"

namespace kifumill::train {

// Makes `network` a run's first checkpoint and model, 000000-bootstrap, and returns the model's
// path. Throws if the run has a model already.
Path Bootstrap(const RunDirectory& run, net::Network& network);

}  // namespace kifumill::train
