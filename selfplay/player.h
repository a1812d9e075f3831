#pragma once

#include "mcts/board_batches.h"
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
  void FollowModel();
  void PlayRound();

  const int number_;
  Dispatcher& dispatcher_;
  mcts::EvaluationCache& cache_;
  std::shared_ptr<const net::CompiledModel> model_;
  std::optional<mcts::BoardBatches> batches_;  // For that model.
  std::vector<std::unique_ptr<Game>> games_;
};

}  // namespace kifumill::selfplay
