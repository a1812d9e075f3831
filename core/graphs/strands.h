#pragma once

#include "core/graphs/steps.h"

namespace kifumill::core {

// Cuts the end of `steps` into as many strands as it can: runs of steps that share no result and no
// variable, as an optimizer's updates are. Returns where each begins, and last the end. What comes
// before the first must run before them all. No strand frees a tensor from outside it.
std::vector<size_t> CutStrands(const Graph& graph, std::vector<Step>& steps);

}  // namespace kifumill::core
