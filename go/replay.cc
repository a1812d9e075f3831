#include "go/replay.h"

#include <algorithm>

#include "base/error.h"

namespace kifumill::go {
namespace {

void ApplySetup(std::span<const PlayerMove> setup, Position& position) {
  const std::span<const Color> before = position.board().stones();
  std::vector<Color> stones(before.begin(), before.end());
  for (const PlayerMove& stone : setup) stones[stone.move] = stone.color;
  try {
    position.SetBoard(Board(position.size(), stones));
  } catch (const Error& error) {
    Fail("in the setup before move {}, {}", position.move_number() + 1, error.cause());
  }
}

}  // namespace

Position Replay(const GameRecord& game, int moves, const MoveVisitor& visit) {
  Position position(game.board_size, game.komi, game.rules);
  for (const RecordNode& node : game.nodes) {
    if (!node.setup.empty()) ApplySetup(node.setup, position);
    if (node.to_play) position.set_to_play(*node.to_play);
    if (!node.move) continue;

    const auto [color, move] = *node.move;
    position.set_to_play(color);
    if (position.move_number() >= moves) break;
    const Legality legality = position.Check(move);
    if (legality == Legality::kOccupied || legality == Legality::kSuicide) {
      const std::string cause =
          fmt::format("move {}, {} {}, {}", position.move_number() + 1, ColorName(color),
                      FormatMove(move, game.board_size), Describe(legality));
      if (legality == Legality::kSuicide) throw Suicide(cause);
      throw Error(cause);
    }
    if (visit) visit(position, move);
    position.Play(move);
  }
  return position;
}

void CutAfter(int moves, GameRecord& record) {
  std::erase_if(record.nodes,
                [](const RecordNode& node) { return !node.move && node.setup.empty(); });
  int seen = 0;
  const auto is_beyond = [&](const RecordNode& node) { return node.move && seen++ == moves; };
  auto end = std::ranges::find_if(record.nodes, is_beyond);
  if (end != record.nodes.end() && !end->setup.empty()) (end++)->move.reset();
  record.nodes.erase(end, record.nodes.end());
}

}  // namespace kifumill::go
