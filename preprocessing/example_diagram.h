#pragma once

#include "go/features.h"
#include "preprocessing/example.h"

namespace kifumill::preprocessing {

// The board beside the policy in percent, under lines that give the turn and the other targets.
// Throws for planes of no known feature set.
std::string DrawExample(const Example& example, go::Layout layout);

}  // namespace kifumill::preprocessing
