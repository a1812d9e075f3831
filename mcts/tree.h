#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "game/move.h"

namespace kifumill::mcts {

using NodeIndex = int32_t;
inline constexpr NodeIndex kNoNode = -1;

// A legal move from a node. Values and scores are for the player who makes it. With a score
// utility, the values here and in the nodes include it.
struct Edge {
  int16_t move;
  int16_t pending = 0;  // Readouts through here that wait for the network.
  float prior;
  int32_t visits = 0;
  float value_sum = 0;
  NodeIndex child = kNoNode;
  float score_sum = 0;  // In points after komi.
  float squared_value_sum = 0;

  float mean_value() const { return value_sum / static_cast<float>(visits); }
};

struct Node {
  float value;  // For the player to move: the network's, or the mean of a searched twin.
  int32_t first_edge;
  int16_t num_edges;
  // The edges that have been tried come first, then the untried one with the highest prior. Every
  // rule ranks untried moves by prior, so a selection looks at these few, not at the whole board.
  int16_t num_tried = 0;
  float score = 0;   // Likewise.
  uint64_t key = 0;  // Its TranspositionKey, if the search uses those.
};

// Nodes and edges in two arrays, which keep their memory from move to move. Node 0 is the root.
// Adding a node invalidates references and spans.
class Tree {
 public:
  bool empty() const { return nodes_.empty(); }
  size_t size() const { return nodes_.size(); }
  size_t bytes() const { return nodes_.size() * sizeof(Node) + edges_.size() * sizeof(Edge); }

  const Node& node(NodeIndex index) const { return nodes_[index]; }
  void set_key(NodeIndex index, uint64_t key) { nodes_[index].key = key; }
  Edge& edge(int32_t index) { return edges_[index]; }
  std::span<Edge> edges(NodeIndex index) {
    return {&edges_[nodes_[index].first_edge], static_cast<size_t>(nodes_[index].num_edges)};
  }
  std::span<const Edge> edges(NodeIndex index) const {
    return const_cast<Tree*>(this)->edges(index);
  }
  // The tried edges and the best untried one.
  std::span<const Edge> candidates(NodeIndex index) const;

  // The priors are the softmax of the legal moves' logits over `temperature`.
  NodeIndex AddNode(float value, std::span<const int16_t> moves, std::span<const float> logits,
                    float score = 0, float temperature = 1);

  // Counts the node's edge number `offset` as tried. Returns its index for edge(), which from now
  // on stays the same.
  int32_t Try(NodeIndex index, int offset);
  // Restores the order after priors have changed.
  void PromoteBestUntried(NodeIndex index);

  // Makes the root's child for `move` the root, and drops the rest. Without one, drops all.
  void Descend(game::Move move);
  void Clear();

 private:
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace kifumill::mcts
