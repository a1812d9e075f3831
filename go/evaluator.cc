#include "go/evaluator.h"

#include <algorithm>
#include <cmath>

namespace kifumill::go {

void Softmax(std::span<float> logits) {
  const float largest = std::ranges::max(logits);
  float sum = 0;
  for (float& logit : logits) sum += logit = std::exp(logit - largest);
  for (float& logit : logits) logit /= sum;
}

// Adding Gumbel noise and taking the best needs no normalizing.
Move DrawMove(const Position& position, std::span<const float> logits, Random& random) {
  MoveList moves;
  position.ListLegalMoves(moves);
  std::pair<double, Move> best = {-HUGE_VAL, position.pass()};
  for (const Move move : moves) best = std::max(best, {logits[move] + random.Gumbel(), move});
  return best.second;
}

}  // namespace kifumill::go
