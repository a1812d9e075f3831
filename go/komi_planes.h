#pragma once

#include "go/features.h"

// The last planes of FeatureSet::kTacticsKomi. Each is all 0 or all 1, and is one bit of the komi
// in half points: in two's complement, the lowest first.

namespace kifumill::go {

inline constexpr int kNumKomiPlanes = 11;

// A komi such as 6.75 becomes 6.5, with which the same games are won.
PlaneBits KomiBits(float komi);

// The points of komi that plane number `bit` of them stands for.
constexpr float KomiOfBit(int bit) {
  return static_cast<float>(1 << bit) * (bit == kNumKomiPlanes - 1 ? -0.5F : 0.5F);
}

}  // namespace kifumill::go
