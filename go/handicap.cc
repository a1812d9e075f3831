#include "go/handicap.h"

#include <algorithm>
#include <span>

#include "go/opening.h"

namespace kifumill::go {
namespace {

int StonesInSetup(std::span<const RecordNode> nodes) {
  const auto next = std::ranges::find_if(nodes, [](const RecordNode& node) { return !!node.move; });
  const Color first_mover =
      next != nodes.end() ? next->move->color : nodes[0].to_play.value_or(Color::kBlack);
  return Opening{.stones = nodes[0].setup, .first_mover = first_mover}.handicap();
}

// Some controllers put White's passes between them. If White then moves twice, they are setting up
// a position.
int StonesPlayedFirst(std::span<const RecordNode> nodes, Move pass) {
  int stones = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const RecordNode& node = nodes[i];
    if (!node.setup.empty()) return 0;
    if (!node.move || node.move->move == pass) continue;
    if (node.move->color == Color::kBlack) {
      ++stones;
      continue;
    }
    const auto next = i + 1 < nodes.size() ? nodes[i + 1].move : std::nullopt;
    if (next && next->color == Color::kWhite) return 0;
    break;
  }
  return stones >= 2 ? stones : 0;
}

}  // namespace

int ApparentHandicap(const GameRecord& game) {
  if (!game.nodes.empty() && !game.nodes[0].setup.empty()) return StonesInSetup(game.nodes);
  return StonesPlayedFirst(game.nodes, PassMove(game.board_size));
}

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
