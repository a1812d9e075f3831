#include "selfplay/player.h"

namespace kifumill::selfplay {

void Player::Play(size_t max_games, const std::stop_token& stop) {
  while (dispatcher_.AwaitTurn(number_, stop)) {
    while (games_.size() < max_games) {
      std::unique_ptr<Game> game = dispatcher_.BeginGame();
      if (!game) break;
      games_.push_back(std::move(game));
    }
    if (!games_.empty()) {
      FollowModel();
      PlayRound();
    } else if (dispatcher_.all_begun() || !SleepFor(Seconds(0.05), stop)) {
      return;
    }
  }
}

void Player::FollowModel() {
  auto newest = dispatcher_.model();
  if (newest == model_) return;
  model_ = std::move(newest);
  tables_.clear();
}

mcts::LeafBatch& Player::BatchFor(int board_size) {
  if (!tables_.contains(board_size)) {
    tables_.try_emplace(board_size, model_->OnBoard(board_size)->NewEvaluator(), cache_);
  }
  return tables_.at(board_size).batch;
}

void Player::CountBatches(int sign, Work& work) const {
  for (const auto& [board, table] : tables_) {
    work.evaluations += sign * table.batch.evaluations();
    work.cache_hits += sign * table.batch.cache_hits();
  }
}

void Player::PlayRound() {
  Stopwatch clock;
  Work work;
  CountBatches(-1, work);
  for (const std::unique_ptr<Game>& game : games_) {
    mcts::LeafBatch& batch = BatchFor(game->board_size());
    while (!game->over()) {
      batch.Collect(game->search(), game->random());
      if (!game->search().done()) break;
      work.moves += game->PlayMove();
    }
  }
  work.search_seconds = clock.Lap();
  for (auto& [board, table] : tables_) table.batch.Evaluate();
  work.network_seconds = clock.Lap();
  for (auto& [board, table] : tables_) table.batch.Deliver();
  work.search_seconds += clock.Lap();
  CountBatches(1, work);
  dispatcher_.Count(work);

  for (const std::unique_ptr<Game>& game : games_) {
    if (game->over()) dispatcher_.FinishGame(game->TakeLog());
  }
  std::erase_if(games_, [](const auto& game) { return game->over(); });
}

}  // namespace kifumill::selfplay
