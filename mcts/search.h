#pragma once

#include <bitset>

#include "go/position.h"
#include "mcts/gumbel.h"
#include "mcts/puct.h"

namespace kifumill::mcts {

enum class Algorithm { kPuct, kGumbel };

struct SearchOptions {
  Algorithm algorithm = Algorithm::kPuct;
  // New visits for each move, on top of those that a reused tree has.
  int readouts = 100;
  // Leaves that one search may have waiting for the network. Virtual losses keep them apart.
  int parallel_leaves = 1;
  // Noise at the root and, for PUCT, early moves drawn by visits: for self-play, not for matches.
  bool explore = false;
  float noise_fraction = 0.25F;  // PUCT's.
  int considered_moves = 16;     // Gumbel's.
  PuctOptions puct = {};
  float last_temperature = 1;  // Gumbel's; see TemperatureAt.
  // What a lead of as many points as the board has lines is worth, where a win is worth 1. It
  // counts only with a network that predicts the score, and is in no value that a search reports.
  float score_utility = 0;
};

// Moves that one colour may not make in the first `depth` moves below the root.
struct Ban {
  go::Color color;
  std::bitset<go::kMaxMoves> moves;
  int depth;

  bool operator==(const Ban&) const = default;
};

// A position that waits for the network. Reuse it, and it keeps its memory.
struct Leaf {
  explicit Leaf(int board_size) : position(board_size) {}

  go::Position position;
  go::MoveList moves;
  std::vector<int32_t> path;  // Edges from the root.
};

struct SearchResult {
  go::Move move;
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
  go::Move move;
  int visits;
  float prior;
  float value;  // For the player to move.
  std::vector<go::Move> variation;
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
  Search(const go::Position& root, const SearchOptions& options);

  const go::Position& position() const { return root_; }
  const Tree& tree() const { return tree_; }
  int readouts() const { return finished_; }
  bool done() const { return !tree_.empty() && finished_ >= options_.readouts; }

  // Fills `leaf`, or returns false if it has none to offer now, as when it waits for pending ones.
  // Readouts that end the game need no network and are counted on the way.
  bool SelectLeaf(Leaf& leaf, Random& random);
  // Hands back a leaf's evaluation: a logit for each move, and the value and score for Black.
  void Expand(const Leaf& leaf, std::span<const float> logits, float value,
              std::optional<float> score = {});

  // These need the root's evaluation, and no pending leaf; they do not need done().
  SearchResult Result(Random& random) const;
  // That of the result.
  std::optional<float> Score() const;
  // The visited moves: PUCT's choice first, and then by their visits.
  std::vector<MoveStatistics> Statistics(size_t max_moves) const;

  // Starts counting afresh, on the same tree.
  void Restart(int readouts);
  // Moves on, and keeps the subtree.
  void Play(go::Move move);
  void Reset(const go::Position& root);
  // Drops the tree if they differ from the last. A player who is left no move may pass.
  void SetBans(std::vector<Ban> bans);

 private:
  void PrepareRoot(Random& random);
  void ApplyBans(Leaf& leaf) const;
  std::optional<int> SelectEdge(NodeIndex node, const go::Position& position);
  void Backup(std::span<const int32_t> path, float black_value, float black_score);
  // The utility of one point.
  float point_worth() const;

  SearchOptions options_;
  go::Position root_;
  std::vector<Ban> bans_;
  Tree tree_;
  SequentialHalving halving_;
  bool root_prepared_ = false;
  bool has_scores_ = false;
  int finished_ = 0;
  int pending_ = 0;
};

// A table of the best moves, for logs and SGF comments.
std::string FormatStatistics(std::span<const MoveStatistics> statistics, int board_size);

}  // namespace kifumill::mcts
