#pragma once

#include "base/random.h"
#include "mcts/tree.h"

// The rules of PUCT, as Minigo plays it. Values are the mover's.

namespace kifumill::mcts {

// The names and defaults are Minigo's.
struct PuctOptions {
  float c_puct_init = 1.25F;
  // How much worse than its parent an untried move is taken to be.
  float value_init_penalty = 0;
};

// Q: the mean value, starting as one visit of the parent's. A pending readout counts as a loss.
float PuctValue(const Edge& edge, float parent_value);

// U is this times prior / (1 + the edge's visits).
float PuctExploration(int parent_visits, const PuctOptions& options = {});

// The offset of the edge with the highest Q + U. `edges` must include all that have visits.
int SelectPuct(std::span<const Edge> edges, float parent_value, const PuctOptions& options = {});

// Replaces `fraction` of the priors with Dirichlet noise.
void MixNoise(std::span<Edge> edges, float fraction, int board_size, Random& random);

// How many of a game's first moves are drawn by visits, instead of being the most visited.
constexpr int NumSoftPickMoves(int board_size) { return board_size * board_size / 24 * 2; }

}  // namespace kifumill::mcts
