#include "arena/gtp/game_clock.h"

#include <algorithm>

namespace kifumill::arena {

GameClock::GameClock(double main_time, double period, int period_stones)
    : limited_(period > 0 ? period_stones > 0 : main_time > 0),
      main_time_(main_time),
      period_(period),
      period_stones_(period > 0 ? period_stones : 0),
      left_(main_time) {
  Spend(0);
}

void GameClock::Set(double left, int stones) {
  limited_ = limited_ || left > 0;
  left_ = left;
  stones_left_ = period_stones_ == 1 ? std::min(stones, 1) : stones;
  if (stones == 0) Spend(0);
}

void GameClock::Spend(double seconds) {
  left_ -= seconds;
  const bool new_period = stones_left_ > 0 ? --stones_left_ == 0 : left_ <= 0 && period_stones_ > 0;
  if (!new_period) return;
  left_ = period_;
  stones_left_ = period_stones_;
}

std::optional<double> GameClock::Budget(const go::Position& position) const {
  // Kept back for the network and the controller.
  constexpr double kLagSeconds = 0.2;
  constexpr double kShareUsed = 0.9;
  // Counting goes on after the board looks full, so the end is never assumed nearer than this.
  constexpr int kFewestMovesLeft = 25;
  if (!limited_) return std::nullopt;

  const int moves_left = std::max((position.pass() - position.move_number()) / 2, kFewestMovesLeft);
  const double overtime = period_stones_ > 0 ? period_ / period_stones_ : 0;
  const double share = stones_left_ > 0 ? left_ / stones_left_ : left_ / moves_left + overtime;
  return std::max(share * kShareUsed - kLagSeconds, std::max(share, 0.0) / 4);
}

}  // namespace kifumill::arena
