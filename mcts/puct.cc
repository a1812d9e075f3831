#include "mcts/puct.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kifumill::mcts {

float PuctValue(const Edge& edge, float parent_value) {
  return (parent_value + edge.value_sum - static_cast<float>(edge.pending)) /
         static_cast<float>(1 + edge.visits + edge.pending);
}

float PuctExploration(int parent_visits, const PuctOptions& options) {
  // AlphaZero's constants, doubled because values span 2 here and 1 there.
  constexpr float kBase = 19652;
  const auto visits = static_cast<float>(parent_visits);
  return 2 * (std::log((1 + visits + kBase) / kBase) + options.c_puct_init) *
         std::sqrt(std::max(1.0F, visits - 1));
}

int SelectPuct(std::span<const Edge> edges, float parent_value, const PuctOptions& options) {
  int parent_visits = 1;  // Its own evaluation.
  for (const Edge& edge : edges) parent_visits += edge.visits + edge.pending;
  const float exploration = PuctExploration(parent_visits, options);
  parent_value -= options.value_init_penalty;

  int best = 0;
  float best_score = -HUGE_VALF;
  for (int i = 0; i < std::ssize(edges); ++i) {
    const Edge& edge = edges[i];
    const float score =
        PuctValue(edge, parent_value) +
        exploration * edge.prior / static_cast<float>(1 + edge.visits + edge.pending);
    best = score > best_score ? i : best;
    best_score = std::max(best_score, score);
  }
  return best;
}

void MixNoise(std::span<Edge> edges, float fraction, int board_size, Random& random) {
  const double alpha = 0.03 * go::kMaxPoints / (board_size * board_size);
  std::array<double, go::kMaxMoves> draws;
  double sum = 0;
  for (size_t i = 0; i < edges.size(); ++i) sum += draws[i] = random.Gamma(alpha) + 1e-300;
  for (size_t i = 0; i < edges.size(); ++i) {
    edges[i].prior =
        (1 - fraction) * edges[i].prior + fraction * static_cast<float>(draws[i] / sum);
  }
}

}  // namespace kifumill::mcts
