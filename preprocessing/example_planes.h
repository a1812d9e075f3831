#pragma once

#include "go/features.h"
#include "preprocessing/example.h"

// What needs to know how an example's planes are laid out, which a record does not say.

namespace kifumill::preprocessing {

// Moves the planes, the policy and the move played alike. A pass stays a pass.
void ApplySymmetry(go::Symmetry symmetry, go::Layout layout, Example& example);

// The byte of `plane` at `point`.
uint8_t PlaneAt(const Example& example, go::Layout layout, int plane, go::Point point);

// The plane that is all ones when Black moves. Empty for planes of no known feature set.
std::optional<int> TurnPlane(const ExampleShape& shape);

// Throws if the planes make sense in the other layout only: read so, the turn plane is uniform.
void CheckLayout(const Example& example, go::Layout layout);

}  // namespace kifumill::preprocessing
