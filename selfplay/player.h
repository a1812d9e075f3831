#pragma once

#include "mcts/leaf_batch.h"
#include "selfplay/dispatcher.h"

namespace kifumill::selfplay {

// One thread's games. In each round every game searches until it needs the network, and then their
// leaves are evaluated together, board by board. All games use the newest model, whichever began
// them.
class Player {
 public:
  Player(int number, Dispatcher& dispatcher, mcts::EvaluationCache& cache)
      : number_(number), dispatcher_(dispatcher), cache_(cache) {}

  // Keeps up to `max_games` going until the dispatcher's target or `stop`. Unfinished games carry
  // on in the next call.
  void Play(size_t max_games, const std::stop_token& stop);

 private:
  struct Table {
    explicit Table(std::unique_ptr<go::Evaluator> network, mcts::EvaluationCache& cache)
        : evaluator(std::move(network)), batch(*evaluator, &cache) {}
    std::unique_ptr<go::Evaluator> evaluator;
    mcts::LeafBatch batch;
  };

  void FollowModel();
  mcts::LeafBatch& BatchFor(int board_size);
  // Adds the batches' counts so far to `work`, times `sign`.
  void CountBatches(int sign, Work& work) const;
  void PlayRound();

  const int number_;
  Dispatcher& dispatcher_;
  mcts::EvaluationCache& cache_;
  std::shared_ptr<const net::CompiledModel> model_;
  std::map<int, Table> tables_;  // By board, for that model.
  std::vector<std::unique_ptr<Game>> games_;
};

}  // namespace kifumill::selfplay
