#include "go/handicap.h"

namespace kifumill::go {

int MaxFixedHandicap(int board_size) {
  if (board_size < 7) return 0;
  return board_size == 7 || board_size % 2 == 0 ? 4 : 9;
}

std::vector<Point> FixedHandicap(int board_size, int stones) {
  const int near = board_size < 13 ? 2 : 3;
  const int far = board_size - 1 - near;
  const int middle = board_size / 2;
  const auto at = [&](int row, int column) { return row * board_size + column; };
  std::vector<Point> points = {at(far, near),   at(near, far),    at(near, near),
                               at(far, far),    at(middle, near), at(middle, far),
                               at(far, middle), at(near, middle)};
  // From five stones on, an odd one goes in the centre.
  points.resize(stones);
  if (stones >= 5 && stones % 2 == 1) points.back() = at(middle, middle);
  return points;
}

}  // namespace kifumill::go
