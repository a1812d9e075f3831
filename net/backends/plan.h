#pragma once

#include <functional>
#include "core/kernels/attention.h"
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
    // Takes the first few planes. Like kPlaneMeans, it reads the bits and not slot 0.
    kFirstPlanes,
    kPlaneMeans,
    // A convolution of any odd size, which also reads the bits. `other` has one point, and is added
    // to each.
    kPlaneConvolution,
    // A function of one position's bits and its `input`, which has one point or is slot 0.
    kFunction,
    kDense,   // Each point by itself, with `weights` as [input][output].
    kPick,    // Output channel i is element `picks[i]` of [point][channel].
    kConcat,  // The channels of `input` and then of `other`, each of one point.
    kLookup,  // Point p gets the row of `weights` that channel p of the input names.
    kMean,    // kMean and kMax run over the points.
    kMax,
    kScale,  // Multiplies by `scales`, and adds `bias`.
    // These two work like kScale, after dividing by the root mean square of each point or of the
    // board.
    kPointRms,
    kBoardRms,
    kAttention,
    kCopy,  // Carries an activation that no earlier layer could take on.
    kAdd,   // `other` may have one point, which then serves all.
    kMultiply,
  };

  using Function = std::function<void(std::span<const game::PlaneBits> words, const float* input,
                                      float* output)>;
  using ProspectChannels = std::array<float, sizeof(game::Prospects) / sizeof(float)>;

  struct Layer {
    Kind kind;
    int input;
    // For a convolution or a dense layer, this is the residual that is added before the activation.
    std::optional<int> other = std::nullopt;
    std::vector<float> weights = {};
    std::vector<float> bias = {};
    std::vector<int> picks = {};
    std::optional<core::Elementwise> activation = std::nullopt;
    // The model's own weights may stand in for `weights`, so that a large network is not in memory
    // twice.
    std::span<const float> models_weights = {};
    std::vector<float> scales = {};  // They scale the outputs before the bias.
    float epsilon = 0;
    core::Attention attention = {};
    Function function = {};
  };

  game::InputFormat input;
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
  std::optional<int> prospects = {};  // A slot of ProspectChannels.
  int wide_channels = 64;  // From so many inputs on, a layer's weights are worth packing.

  int64_t CountWeights() const;
};

// Throws, naming a node, if the graph does something that no layer does.
Plan MakePlan(const Model& model);

}  // namespace kifumill::net
