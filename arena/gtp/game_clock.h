#pragma once

#include <optional>

#include "go/position.h"

namespace kifumill::arena {

// One player's time under GTP's Canadian byo-yomi. Times are in seconds.
class GameClock {
 public:
  GameClock() = default;
  // With byo-yomi time but no stones, there is no limit.
  GameClock(double main_time, double period, int period_stones);
  // Japanese byo-yomi, of which it never uses up a period.
  static GameClock WithPeriodForEachMove(double main_time, double period) {
    return {main_time, period, 1};
  }

  // What the controller says is left; `stones` is 0 in main time. Under Japanese byo-yomi, KGS
  // gives the periods there.
  void Set(double left, int stones);
  // For controllers that never say.
  void Spend(double seconds);
  void Restart() {
    *this = limited_ ? GameClock(main_time_, period_, period_stones_) : GameClock();
  }

  // How long to think now. Empty without a limit.
  std::optional<double> Budget(const go::Position& position) const;

 private:
  bool limited_ = false;
  double main_time_ = 0;
  double period_ = 0;
  int period_stones_ = 0;
  double left_ = 0;
  int stones_left_ = 0;
};

}  // namespace kifumill::arena
