#include "go/opening.h"

#include <algorithm>
#include <utility>

#include "go/replay.h"

namespace kifumill::go {
namespace {

Opening AsStones(const Position& position) {
  Opening opening = {.first_mover = position.to_play()};
  for (Point point = 0; point < position.pass(); ++point) {
    const Color color = position.board().at(point);
    if (color != Color::kEmpty) opening.stones.push_back({color, point});
  }
  return opening;
}

}  // namespace

Position Opening::Setup(int board_size, float komi, const Rules& rules) const {
  if (stones.empty()) return {Board(board_size), first_mover, komi, rules};
  std::vector<Color> colors(PassMove(board_size));
  for (const auto [color, point] : stones) colors[point] = color;
  return {Board(board_size, colors), first_mover, komi, rules};
}

Position Opening::End(int board_size, float komi, const Rules& rules) const {
  Position position = Setup(board_size, komi, rules);
  for (const Move move : moves) position.Play(move);
  return position;
}

int Opening::handicap() const {
  const auto black = std::ranges::count(stones, Color::kBlack, &PlayerMove::color);
  const bool is_handicap =
      black >= 2 && black == std::ssize(stones) && first_mover == Color::kWhite;
  return is_handicap ? static_cast<int>(black) : 0;
}

std::vector<RecordNode> Opening::Nodes() const {
  std::vector<RecordNode> nodes;
  if (!stones.empty()) nodes.push_back({.setup = stones, .to_play = first_mover});
  Color color = first_mover;
  for (const Move move : moves)
    nodes.push_back({.move = {{std::exchange(color, Opponent(color)), move}}});
  return nodes;
}

Opening OpeningOf(const GameRecord& game) {
  Opening opening;
  Position ours(game.board_size);
  const auto catch_up = [&](const Position& recorded) {
    if (recorded.to_play() == ours.to_play() && recorded.board().hash() == ours.board().hash())
      return;
    opening = AsStones(recorded);
    ours = opening.Setup(game.board_size, game.komi);
  };
  catch_up(Replay(game, kAllMoves, [&](const Position& recorded, Move move) {
    catch_up(recorded);
    if (const Legality legality = ours.Check(move); legality != Legality::kLegal) {
      Fail("move {} {}", recorded.move_number() + 1, Describe(legality));
    }
    ours.Play(opening.moves.emplace_back(move));
    if (ours.game_over()) {
      Fail("it is over after move {}; an opening must end where play is to begin",
           recorded.move_number() + 1);
    }
  }));
  return opening;
}

}  // namespace kifumill::go
