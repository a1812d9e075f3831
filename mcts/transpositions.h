#pragma once

#include <unordered_map>

#include "game/position.h"
#include "mcts/tree.h"

namespace kifumill::mcts {

// Equal for positions of one search that differ only in the order of the moves that led there.
// `moves` are those that the search allows, so a ko tells two positions apart. The position must
// have a StateKey.
uint64_t TranspositionKey(const game::Position& position, const game::MoveList& moves);

// For each position in a tree, the node that has been searched most. A tree holds a position once
// for each path to it, so every readout is played by the rules with its own history.
class Transpositions {
 public:
  Transpositions() = default;
  explicit Transpositions(const Tree& tree);

  // `edge` has had a visit.
  void Note(const Tree& tree, const Edge& edge);
  // kNoNode if there is none.
  NodeIndex Find(uint64_t key) const;

 private:
  struct Entry {
    NodeIndex node = kNoNode;
    int32_t visits = 0;
  };
  std::unordered_map<uint64_t, Entry> by_key_;
};

}  // namespace kifumill::mcts
