#pragma once

#include "core/kernels/elementwise.h"
#include "net/model_file.h"

namespace kifumill::net {

// What the network computes for one position, as a list of fused layers. A plan has no packed
// weights or buffers yet, so it serves every kernel path and precision.
struct Plan {
  // A value between layers: `channels` numbers for each point of the board, or just once.
  struct Slot {
    int points;
    int channels;
  };

  enum class Kind {
    kConvolution,  // 3x3, with `weights` in HWIO.
    kFirstPlanes,  // So many of the planes. It and the next read the bits, and not slot 0.
    kPlaneMeans,
    kDense,   // Each point by itself, with `weights` as [input][output].
    kPick,    // Output channel i is element `picks[i]` of [point][channel].
    kConcat,  // The channels of `input` and then of `other`, each of one point.
    kLookup,  // Point p gets the row of `weights` that channel p of the input names.
    kMean,    // Over the points.
    kCopy,    // For an activation that nothing before could take on.
    kAdd,     // `other` may have one point, which then serves all.
    kMultiply,
  };

  struct Layer {
    Kind kind;
    int input;
    // Of a convolution, the residual that is added before the activation.
    std::optional<int> other = std::nullopt;
    std::vector<float> weights = {};
    std::vector<float> bias = {};
    std::vector<int> picks = {};
    std::optional<core::Elementwise> activation = std::nullopt;
  };

  go::InputFormat input;
  // Slot 0 holds the planes, and layer i writes slot i + 1.
  std::vector<Slot> slots;
  std::vector<Layer> layers;
  int logits = 0;
  int value = 0;
  struct TerritorySlots {
    int score;
    int ownership;
  };
  std::optional<TerritorySlots> territory = {};
};

// Throws, naming a node, if the graph does something that no layer does.
Plan MakePlan(const Model& model);

}  // namespace kifumill::net
