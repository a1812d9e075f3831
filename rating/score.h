#pragma once

#include <array>
#include <cstdint>

namespace kifumill::rating {

// One player's results against another. The two games of a pair have one opening with the colours
// swapped, so they are not independent, and are counted together.
struct Score {
  // How many ended with 0, 1, 2... half points for the player.
  std::array<int64_t, 5> pairs = {};
  std::array<int64_t, 3> singles = {};  // Games whose partner does not count.

  int64_t trials() const;
  int64_t games() const;
  double points() const;
  bool operator==(const Score&) const = default;
};

// The share of the points that a player takes who is `elo` ahead.
double ExpectedScore(double elo);

// How widely results vary, as a multiple of what independent games without draws would. Uneven
// openings and draws bring it below 1, and an opening that one player knows better, above.
class Dispersion {
 public:
  // `leverage` is how far `expected` was fitted to this very score, from 0 to 1.
  void Add(const Score& score, double expected, double leverage);
  double ratio() const { return observed_ / independent_; }

 private:
  // Until there are more results, it is as if four even pairs had shown a ratio of 1.
  double observed_ = 2;
  double independent_ = 2;
};

// Of a score around its own mean.
double DispersionOf(const Score& score);

// In Elo, with a 95% interval.
struct Estimate {
  double elo = 0;
  double low = 0;
  double high = 0;
};

// The standard deviations on either side of a 95% interval.
inline constexpr double kZ = 1.959964;

// The player's lead, with Wilson's interval. A clean sweep counts as half a game short of one, and
// an end of the interval that would be infinite stops at 2,400.
Estimate EstimateElo(const Score& score);

}  // namespace kifumill::rating
