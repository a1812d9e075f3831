#pragma once

#include <bitset>

#include "game/position.h"
#include "mcts/strategy.h"
#include "mcts/transpositions.h"

namespace kifumill::mcts {

// Moves that one colour may not make in the first `depth` moves below the root.
struct Ban {
  game::Color color;
  std::bitset<game::kMaxMoves> moves;
  int depth;

  bool operator==(const Ban&) const = default;
};

// A position that waits for the network. Reuse it, and it keeps its memory.
struct Leaf {
  game::AnyPosition position;
  game::MoveList moves;
  std::vector<int32_t> path;  // Edges from the root.
  std::vector<float> signs;   // Of the player who takes each.
  uint64_t key = 0;           // Its TranspositionKey, if the search uses those.
};

struct SearchResult {
  game::Move move;
  std::vector<float> policy;  // The training target, by move.
  float value;                // For Black.
  int visits;
  std::optional<float> score = {};  // Black's lead after komi, if the network predicts it.
  float surprise = 0;               // See mcts::Surprise.
};

// How much a search has changed the network's mind: the KL divergence of `policy`, which is by
// move, from the priors.
float Surprise(std::span<const Edge> edges, std::span<const float> policy);

struct MoveStatistics {
  game::Move move;
  int visits;
  float prior;
  float value;  // For the player to move.
  std::vector<game::Move> variation;
  std::optional<float> score = {};  // For the player to move.
};

// The search of one game, split around the network so that a caller can batch the leaves of many:
//
//   while (!search.done()) {
//     if (search.SelectLeaf(leaf, random)) search.Expand(leaf, logits, value);
//   }
//   search.Play(search.Result(random).move);
class Search {
 public:
  Search(const game::Position& root, const SearchOptions& options);

  const game::Position& position() const { return *root_; }
  const Tree& tree() const { return tree_; }
  int readouts() const { return finished_; }
  bool done() const { return !tree_.empty() && finished_ >= options_.readouts; }

  // Fills `leaf`, or returns false if it has none to offer now, as when it waits for pending ones.
  // Readouts that end the game or transpose need no network, and are counted on the way.
  bool SelectLeaf(Leaf& leaf, Random& random);
  // Hands back a leaf's evaluation: a logit for each move, and the value and score for Black.
  void Expand(const Leaf& leaf, std::span<const float> logits, float value,
              std::optional<float> score = {});

  // These need the root's evaluation, and no pending leaf; they do not need done().
  SearchResult Result(Random& random) const;
  // Black's expected lead after komi, if the network predicts it.
  std::optional<float> Score() const;
  // The visited moves: the strategy's favourite first, and then by their visits.
  std::vector<MoveStatistics> Statistics(size_t max_moves) const;

  void set_parallel_leaves(int leaves) { options_.parallel_leaves = leaves; }
  // Only before a move's first readout.
  void SetLastTemperature(float temperature);
  // Starts counting afresh, on the same tree.
  void Restart(int readouts);
  // Moves on, and keeps the subtree.
  void Play(game::Move move);
  void Reset(const game::Position& root);
  // Drops the tree if they differ from the last. A player who is left no move gets the game's last,
  // which is Go's pass.
  void SetBans(std::vector<Ban> bans);

 private:
  // These two follow the strategy down to a new leaf. They are false if it has to wait.
  bool Descend(Leaf& leaf);
  bool DescendPastCollisions(Leaf& leaf);
  void DropTree();
  void ApplyBans(Leaf& leaf) const;
  bool uses_transpositions() const;
  // Gives `leaf` the priors of `twin`, and the means of all its readouts.
  void ExpandLike(const Leaf& leaf, NodeIndex twin);
  // Hangs the leaf's new node into the tree, and backs its value up.
  void Attach(const Leaf& leaf, NodeIndex node);
  void Backup(const Leaf& leaf, float black_value, float black_score);
  // The utility of one point.
  float point_worth() const;

  SearchOptions options_;
  game::AnyPosition root_;
  std::vector<Ban> bans_;
  Tree tree_;
  Transpositions transpositions_;
  std::unique_ptr<Strategy> strategy_;
  bool has_begun_ = false;  // Whether the strategy has been told of this move's search.
  bool has_scores_ = false;
  int finished_ = 0;
  int pending_ = 0;
};

// A table of the best moves, for logs and SGF comments.
std::string FormatStatistics(std::span<const MoveStatistics> statistics, const game::Game& game);

}  // namespace kifumill::mcts
