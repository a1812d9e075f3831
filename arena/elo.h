#pragma once

#include <cstdint>

namespace kifumill::arena {

// A rating difference, and Wilson's 95% interval around it.
struct EloEstimate {
  double elo = 0;
  double low = 0;
  double high = 0;
};

// A draw is half a win. A clean sweep counts as half a game short of one, and an end of the
// interval that would be infinite stops at 2,400.
EloEstimate EstimateElo(int64_t wins, int64_t losses, int64_t draws);

}  // namespace kifumill::arena
