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

}  // namespace kifumill::go
