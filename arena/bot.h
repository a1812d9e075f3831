#pragma once

#include "arena/ending/playouts.h"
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

  // White expects to be behind for long in a game with a `handicap`.
  void SetPosition(const go::Position& position, int handicap = 0);
  void Play(go::Move move) { search_.Play(move); }
  // These hold for all later searches.
  void SetBans(std::vector<mcts::Ban> bans) { search_.SetBans(std::move(bans)); }
  void SetManner(Manner manner);
  void Reseed(uint64_t seed) { random_ = Random(seed); }

  // Searches for `readouts`, or until `interrupt` returns true or the tree takes 1 GB.
  void Think(int readouts, const Interrupt& interrupt = {});

  // After Think. Empty to resign. Near the end of a game it judges the board, until `stop_judging`,
  // and may then search what a pass would cost, until `stop_searching`.
  std::optional<go::Move> ChooseMove(const Interrupt& stop_judging = {},
                                     const Interrupt& stop_searching = {});

 private:
  void Run(mcts::Search& search, const Interrupt& interrupt);
  mcts::SearchResult SearchAfterPass(const Interrupt& interrupt);

  Manner manner_ = Manner::kStrict;
  int handicap_ = 0;
  BotOptions options_;
  ParallelEvaluator evaluator_;
  mcts::EvaluationCache cache_;
  mcts::LeafBatch batch_;
  mcts::Search search_;
  Random random_;
};

}  // namespace kifumill::arena
