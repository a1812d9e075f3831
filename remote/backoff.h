#pragma once

#include <algorithm>

#include "base/clock.h"
#include "base/random.h"

namespace kifumill::remote {

// The pauses between attempts that keep failing. They double, and chance spreads them, so that a
// thousand workers do not all come back at once.
class Backoff {
 public:
  static constexpr Seconds kFirst{0.25};
  static constexpr Seconds kLongest{10};

  Seconds Next() {
    const Seconds pause = limit_ * (0.5 + 0.5 * random_.Uniform());
    limit_ = std::min(2 * limit_, kLongest);
    return pause;
  }
  void Reset() { limit_ = kFirst; }

 private:
  Random random_{Entropy()};
  Seconds limit_ = kFirst;
};

}  // namespace kifumill::remote
