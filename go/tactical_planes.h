#pragma once

#include "go/features.h"

namespace kifumill::go {

// The planes of FeatureSet::kTactics. Sixteen fill the kernels' vectors exactly.
enum TacticalPlane {
  kMoverStone,
  kOpponentStone,
  kOnBoard,  // All ones, so that a convolution can tell an empty point from its padding.
  kLastMove,
  kMoveBeforeLast,
  kOneLiberty,
  kTwoLiberties,
  kThreeLiberties,
  kBlackToMove,
  kOpponentPassed,
  kIllegal,  // An empty point where the mover may not play.
  kCaptures,
  kSelfAtari,
  kOpponentSelfAtari,
  kLaddered,      // A stone in atari that cannot escape, or one that an atari would make so.
  kStartsLadder,  // Such an atari, by the mover.
  kNumTacticalPlanes,
};

void ComputeTacticalPlanes(const Position& position, std::span<PlaneBits> planes);

}  // namespace kifumill::go
