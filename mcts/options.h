#pragma once

namespace kifumill::mcts {

// Each has its Strategy.
enum class Algorithm { kPuct, kGumbel };

// The defaults play as Minigo does. The last four are refinements for playing to win.
struct PuctOptions {
  float c_puct_init = 1.25F;
  float fpu_reduction = 0;  // Above 0, UntriedValue and plain means take the place of PuctValue.
  float policy_temperature = 1;
  float lcb_errors = 0;  // See SurestEdge.
  // A position that the tree already holds takes what was found there, and needs no network.
  bool transpositions = false;
};

struct SearchOptions {
  Algorithm algorithm = Algorithm::kPuct;
  // New visits for each move, on top of those that a reused tree has.
  int readouts = 100;
  // Leaves that one search may have waiting for the network. Virtual losses keep them apart.
  int parallel_leaves = 1;
  // Noise at the root and, for PUCT, early moves drawn by visits: for self-play, not for matches.
  bool explore = false;
  float noise_fraction = 0.25F;  // PUCT's.
  int considered_moves = 16;     // Gumbel's.
  PuctOptions puct = {};
  float last_temperature = 1;  // Gumbel's; see TemperatureAt.
  // What a lead of as many points as the board has lines is worth, where a win is worth 1. It
  // counts only with a network that predicts the score, and is in no value that a search reports.
  float score_utility = 0;
  // How often a readout that meets a waiting leaf looks for another. That is worth it where no
  // other game can fill the batch.
  int collision_retries = 0;
};

}  // namespace kifumill::mcts
