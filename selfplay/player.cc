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
  batches_.emplace([this](int board) { return model_->OnBoard(board)->NewEvaluator(); }, cache_);
}

void Player::PlayRound() {
  Stopwatch clock;
  Work work;
  work.evaluations = -batches_->evaluations();
  work.cache_hits = -batches_->cache_hits();
  for (const std::unique_ptr<Game>& game : games_) {
    while (!game->over()) {
      batches_->Collect(game->search(), game->random());
      if (!game->search().done()) break;
      work.moves += game->PlayMove();
    }
  }
  work.search_seconds = clock.Lap();
  batches_->Evaluate();
  work.network_seconds = clock.Lap();
  batches_->Deliver();
  work.search_seconds += clock.Lap();
  work.evaluations += batches_->evaluations();
  work.cache_hits += batches_->cache_hits();
  dispatcher_.Count(work);

  for (const std::unique_ptr<Game>& game : games_) {
    if (game->over()) dispatcher_.FinishGame(game->TakeLog());
  }
  std::erase_if(games_, [](const auto& game) { return game->over(); });
}

}  // namespace kifumill::selfplay
