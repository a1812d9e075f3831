#include "go/scoring.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace kifumill::go {

Ownership AreaOwnership(const Board& board) {
  Ownership ownership{};
  std::array<bool, kMaxPoints> seen{};
  std::array<int16_t, kMaxPoints> region;
  for (Point start = 0; start < board.points(); ++start) {
    if (board.at(start) != Color::kEmpty) ownership[start] = board.at(start);
    if (board.at(start) != Color::kEmpty || seen[start]) continue;

    int size = 0;
    bool reaches_black = false;
    bool reaches_white = false;
    region[size++] = start;
    seen[start] = true;
    for (int i = 0; i < size; ++i) {
      for (const Point neighbor : board.geometry().neighbors(region[i])) {
        reaches_black |= board.at(neighbor) == Color::kBlack;
        reaches_white |= board.at(neighbor) == Color::kWhite;
        if (board.at(neighbor) != Color::kEmpty || seen[neighbor]) continue;
        seen[neighbor] = true;
        region[size++] = neighbor;
      }
    }
    if (reaches_black == reaches_white) continue;
    const Color owner = reaches_black ? Color::kBlack : Color::kWhite;
    for (int i = 0; i < size; ++i) ownership[region[i]] = owner;
  }
  return ownership;
}

float Score(const Ownership& ownership, float komi) {
  const auto lead =
      std::ranges::count(ownership, Color::kBlack) - std::ranges::count(ownership, Color::kWhite);
  return static_cast<float>(lead) - komi;
}

std::string FormatScore(float score) {
  if (score == 0) return "0";
  return fmt::format("{}+{:g}", score > 0 ? 'B' : 'W', std::abs(score));
}

}  // namespace kifumill::go
