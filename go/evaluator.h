#pragma once

#include <span>

#include "base/random.h"
#include "go/features.h"

namespace kifumill::go {

// What a network takes.
struct InputFormat {
  int board_size = 9;
  FeatureSet features = FeatureSet::kAgz;

  int points() const { return board_size * board_size; }
  int moves() const { return points() + 1; }
  bool operator==(const InputFormat&) const = default;
};

// How some positions are expected to end, for Black.
struct Territory {
  std::vector<float> scores;     // The lead after komi, in points.
  std::vector<float> ownership;  // For each point of each position, from -1 to 1.

  bool empty() const { return scores.empty(); }
  void clear();
  // Adds `count` of the other's positions, from number `first` on, if it has any.
  void Append(const Territory& other, size_t first, size_t count);
};

// A policy and value network, as the search sees it. One thread at a time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual InputFormat input_format() const = 0;

  // Equal only for evaluators that compute the same function; caches mix it into their keys.
  virtual uint64_t identity() const = 0;

  // Evaluates values.size() positions. Each has points() words in `planes` and gets moves()
  // `logits`, whose softmax is its policy. Values are for Black, in -1..1.
  virtual void Evaluate(std::span<const PlaneBits> planes, std::span<float> logits,
                        std::span<float> values) = 0;

  // Of the positions last evaluated. Empty if the network does not predict it.
  virtual const Territory& territory() const;
};

// Turns one position's logits into its policy, in place.
void Softmax(std::span<float> logits);

// The bytes of many positions, one after another.
void UnpackPositions(std::span<const PlaneBits> planes, InputFormat input, Layout layout,
                     uint8_t* bytes);

// For the outputs of someone else's network: each row of `policies` may be logits, or
// probabilities, which become logits here. Throws if a value is not finite, or a policy has no
// finite softmax.
void TakeOutputs(std::span<float> policies, std::span<float> values);

// A legal move, drawn by the softmax of `logits`.
Move DrawMove(const Position& position, std::span<const float> logits, Random& random);

}  // namespace kifumill::go
