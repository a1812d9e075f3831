#pragma once

#include "core/checkpoint.h"
#include "go/evaluator.h"

namespace kifumill::net {

// A checkpoint with this variable is of a network that another program trains; see train/guest.h.
inline constexpr const char* kGuestStateName = "kifumill/guest_state";

// The settings of the network. The defaults are Minigo's for 9x9.
struct Architecture {
  go::InputFormat input = {};
  go::Layout layout = go::Layout::kNhwc;
  int trunk_layers = 9;  // Residual blocks.
  int conv_width = 32;
  int fc_width = 64;
  int se_width = 0;  // Of squeeze-and-excitation's hidden layer; 0 for none.
  bool se_bias = false;
  bool swish = false;
  // The value head predicts for the player to move, as the planes show the board, and the graph
  // turns that into a value for Black. Minigo's must learn this turn, which takes it long.
  bool value_for_mover = false;
  // After KataGo: every other block sees the mean of the whole board, the policy is a convolution,
  // and the heads also predict who will own each point.
  bool pooling = false;
  // The first layer looks each point's 3x3 pattern of stones up in a table.
  bool pattern_embedding = false;
  // Without it, each filter is standardized instead. No statistics of the data are then kept, which
  // would differ from board to board, and a model file holds all that the network has.
  bool batch_norm = true;

  // The pooling network on planes that state the komi. It counts the points that it expects each
  // side to own, and judges the game by that score.
  bool scores() const { return pooling && IsForAnyGame(input.features); }
  // Whether one model file serves them all. The patterns' numbers are worked out for one.
  bool fits_every_board() const { return pooling && !pattern_embedding; }

  bool operator==(const Architecture&) const = default;
};

// Such as "9x9, agz, 9 blocks of 32".
std::string Describe(const Architecture& architecture);

// The variables by which a checkpoint states its architecture.
std::vector<core::Variable> ArchitectureVariables(const Architecture& architecture);

// The architecture that a checkpoint states. For older ones and Minigo's it is guessed from the
// weights' shapes, and Minigo's layout and activation come from `assumed`. Throws if the checkpoint
// holds no such network.
Architecture ArchitectureOf(const core::Checkpoint& checkpoint, const Architecture& assumed = {});

}  // namespace kifumill::net
