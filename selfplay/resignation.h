#pragma once

#include <deque>

#include "selfplay/game.h"

namespace kifumill::selfplay {

// Learns from the games that were played out how often resigning would have been wrong.
class ResignationMonitor {
 public:
  // With `adjust`, the threshold follows the recent games: it is the boldest one at which fewer
  // than 5% of resignations would have been wrong.
  ResignationMonitor(float threshold, bool adjust) : threshold_(threshold), adjust_(adjust) {}

  void Observe(const GameLog& game);

  float threshold() const { return threshold_; }
  // Played-out games in which a player would have resigned at the threshold of the time, and those
  // of them that this player went on not to lose.
  int64_t checked() const { return checked_; }
  int64_t wrong() const { return wrong_; }

 private:
  // How bad things looked at worst, from 0 to 1: to either player, and to one who did not lose.
  struct Despair {
    float of_anyone = 0;
    float unfounded = 0;
  };

  float SafeThreshold() const;

  float threshold_;
  bool adjust_;
  int64_t checked_ = 0;
  int64_t wrong_ = 0;
  std::deque<Despair> recent_;
};

}  // namespace kifumill::selfplay
