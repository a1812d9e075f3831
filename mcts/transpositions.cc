#include "mcts/transpositions.h"

#include "base/bytes.h"
#include "base/random.h"

namespace kifumill::mcts {

uint64_t TranspositionKey(const game::Position& position, const game::MoveList& moves) {
  const uint64_t of_moves = Fingerprint(AsBytes(std::span(moves.begin(), moves.end())));
  return Mix(position.StateKey().value() + Mix(of_moves + position.move_number()));
}

Transpositions::Transpositions(const Tree& tree) {
  for (NodeIndex node = 0; node < std::ssize(tree); ++node) {
    for (const Edge& edge : tree.candidates(node)) Note(tree, edge);
  }
}

void Transpositions::Note(const Tree& tree, const Edge& edge) {
  if (edge.child == kNoNode) return;
  Entry& entry = by_key_[tree.node(edge.child).key];
  if (edge.visits > entry.visits) entry = {.node = edge.child, .visits = edge.visits};
}

NodeIndex Transpositions::Find(uint64_t key) const {
  const auto found = by_key_.find(key);
  return found == by_key_.end() ? kNoNode : found->second.node;
}

}  // namespace kifumill::mcts
