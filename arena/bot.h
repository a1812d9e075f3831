#pragma once

#include "arena/parallel_evaluator.h"
#include "mcts/leaf_batch.h"

namespace kifumill::arena {

struct BotOptions {
  mcts::Algorithm algorithm = mcts::Algorithm::kPuct;
  int readouts = 400;
  float resign_threshold = 0.95F;  // 1 never resigns.
  int threads = 1;
  size_t cache_bytes = 0;
  mcts::PuctOptions puct = {};
  // In a match, above 0, it thinks for so much of its thread's time in place of the readouts.
  double cpu_seconds = 0;
  float score_utility = 0;  // See mcts::SearchOptions.
};

// How a game will be counted, which decides when it is safe to pass.
enum class Manner {
  kStrict,     // Every stone on the board lives, as among programs.
  kCleanUp,    // The same, and dead stones are captured even if the count does not need it.
  kCourteous,  // The players agree on the dead stones, as people do.
};

// A model with a search, playing to win.
class Bot {
 public:
  Bot(const net::CompiledModel& model, const BotOptions& options, uint64_t seed);

  const go::Position& position() const { return search_.position(); }
  const mcts::Search& search() const { return search_; }
  int64_t evaluations() const { return batch_.evaluations(); }
  go::Evaluator& evaluator() { return evaluator_; }

  void SetPosition(const go::Position& position) { search_.Reset(position); }
  void Play(go::Move move) { search_.Play(move); }
  // For the next search, which will be followed by ChooseMove(manner).
  void SetBans(std::vector<mcts::Ban> bans, Manner manner = Manner::kStrict);
  void Reseed(uint64_t seed) { random_ = Random(seed); }

  // Searches for `readouts`, or until `interrupt` returns true or the tree takes 1 GB.
  void Think(int readouts, const std::function<bool()>& interrupt = {});

  // After Think. Empty to resign.
  std::optional<go::Move> ChooseMove(Manner manner = Manner::kStrict);

 private:
  BotOptions options_;
  ParallelEvaluator evaluator_;
  mcts::EvaluationCache cache_;
  mcts::LeafBatch batch_;
  mcts::Search search_;
  Random random_;
};

}  // namespace kifumill::arena
