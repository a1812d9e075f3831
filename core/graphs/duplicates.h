#pragma once

#include "core/graph.h"

namespace kifumill::core {

// A copy in which equal small constants, and plain ops on the same inputs, occur once. An optimizer
// works out the same few scalars for every variable.
Graph WithoutDuplicates(const Graph& graph);

}  // namespace kifumill::core
