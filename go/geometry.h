#pragma once

#include <array>
#include <span>

#include "go/move.h"

namespace kifumill::go {

// One of the square's 8 symmetries; 0 is the identity. Bit 0 mirrors the columns, bit 1 the rows,
// and bit 2 then transposes.
using Symmetry = int;
inline constexpr int kNumSymmetries = 8;

constexpr Symmetry Inverse(Symmetry symmetry) {
  // Only the quarter turns are not their own inverses.
  return symmetry == 5 || symmetry == 6 ? 11 - symmetry : symmetry;
}

// The tables of one board size.
class Geometry {
 public:
  // Throws unless `size` is from 5 to 19.
  static const Geometry& Of(int size);

  int size() const { return size_; }
  int points() const { return size_ * size_; }

  // Always four: a side without a neighbour has points(), which a board keeps as its edge.
  const std::array<int16_t, 4>& neighbors(Point point) const { return neighbors_[point]; }

  // Where `symmetry` takes each move. A pass stays a pass.
  std::span<const int16_t> images(Symmetry symmetry) const {
    return std::span(images_[symmetry]).first(points() + 1);
  }

  // Moves what `from` has for each point, and for the pass if it is that long, to its image in
  // `to`.
  template <typename From, typename To>
  void Turn(Symmetry symmetry, std::span<const From> from, To* to) const {
    for (size_t i = 0; i < from.size(); ++i) to[images_[symmetry][i]] = from[i];
  }

 private:
  explicit Geometry(int size);

  int size_;
  std::array<std::array<int16_t, 4>, kMaxPoints> neighbors_{};
  std::array<std::array<int16_t, kMaxMoves>, kNumSymmetries> images_{};
};

}  // namespace kifumill::go
