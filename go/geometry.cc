#include "go/geometry.h"

#include <utility>
#include <vector>

#include "base/error.h"

namespace kifumill::go {

const Geometry& Geometry::Of(int size) {
  static const std::vector<Geometry> kAll = [] {
    std::vector<Geometry> all;
    for (int n = kMinBoardSize; n <= kMaxBoardSize; ++n) all.push_back(Geometry(n));
    return all;
  }();
  if (size < kMinBoardSize || size > kMaxBoardSize) {
    Fail("board size {} is not from {} to {}", size, kMinBoardSize, kMaxBoardSize);
  }
  return kAll[size - kMinBoardSize];
}

Geometry::Geometry(int size) : size_(size) {
  const auto at = [&](int row, int column) {
    const bool on_board = row >= 0 && row < size && column >= 0 && column < size;
    return static_cast<int16_t>(on_board ? row * size + column : points());
  };
  for (Point point = 0; point < points(); ++point) {
    const int row = point / size;
    const int column = point % size;
    neighbors_[point] = {at(row - 1, column), at(row, column - 1), at(row, column + 1),
                         at(row + 1, column)};
    for (Symmetry symmetry = 0; symmetry < kNumSymmetries; ++symmetry) {
      int x = symmetry & 1 ? size - 1 - column : column;
      int y = symmetry & 2 ? size - 1 - row : row;
      if (symmetry & 4) std::swap(x, y);
      images_[symmetry][point] = at(y, x);
    }
  }
  for (auto& image : images_) image[points()] = static_cast<int16_t>(PassMove(size));
}

}  // namespace kifumill::go
