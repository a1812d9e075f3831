#include "arena/ending/count.h"

#include <algorithm>

#include "arena/ending/playouts.h"

namespace kifumill::arena {
namespace {

using go::Color;

constexpr int kPlayouts = 32;
// A weak policy loses even a safe group now and then.
constexpr float kCertainShare = 0.75F;

Endings PlayOut(const go::Position& position, go::Evaluator& evaluator, int games) {
  Playouts playouts(evaluator, position.board().hash());
  for (int i = 0; i < games; ++i) {
    playouts.Add(position.board(), i % 2 ? Color::kBlack : Color::kWhite, position.komi());
  }
  playouts.Finish();
  return playouts.all();
}

bool IsDead(const go::Board& board, go::Point stone, const Endings& endings) {
  float kept = 0;
  for (const go::Point point : ChainAt(board, stone)) {
    kept += endings.Share(point, board.at(stone)) - endings.Share(point, Opponent(board.at(stone)));
  }
  return kept < 0;
}

bool HasLastingNeutralLiberty(const go::Board& board, go::Point stone, const Endings& endings) {
  return std::ranges::any_of(ChainAt(board, stone), [&](go::Point point) {
    return std::ranges::any_of(board.geometry().neighbors(point), [&](go::Point neighbor) {
      return board.at(neighbor) == Color::kEmpty && endings.Share(neighbor, Color::kEmpty) > 0.5F;
    });
  });
}

Count CountBy(const Endings& endings, const go::Position& position) {
  const go::Board& board = position.board();
  std::vector<go::Point> dead;
  std::vector<go::Point> in_seki;
  for (go::Point stone = 0; stone < board.points(); ++stone) {
    if (board.at(stone) == Color::kEmpty) continue;
    if (IsDead(board, stone, endings)) {
      dead.push_back(stone);
    } else if (HasLastingNeutralLiberty(board, stone, endings)) {
      in_seki.push_back(stone);
    }
  }
  Count count = CountWithout(std::move(dead), position);
  count.in_seki = std::move(in_seki);
  for (go::Point point = 0; point < board.points(); ++point) {
    if (endings.Share(point, count.owners[point]) < kCertainShare) count.open.push_back(point);
  }
  return count;
}

}  // namespace

Count CountWithout(std::vector<go::Point> dead, const go::Position& position) {
  std::vector<Color> stones(position.board().stones().begin(), position.board().stones().end());
  for (const go::Point stone : dead) stones[stone] = Color::kEmpty;
  std::ranges::sort(dead);
  const go::Ownership owners = AreaOwnership(go::Board(position.size(), stones));
  return {.dead = std::move(dead), .owners = owners, .score = Score(owners, position.komi())};
}

Count Judge(const go::Position& position, go::Evaluator& evaluator) {
  return CountBy(PlayOut(position, evaluator, kPlayouts), position);
}

std::optional<Count> JudgeIfEnding(const go::Position& position, go::Evaluator& evaluator) {
  const go::Board& board = position.board();
  // Even the simplest border between two territories takes so many stones.
  if (board.points() - std::ranges::count(board.stones(), Color::kEmpty) < 2 * board.size()) {
    return std::nullopt;
  }
  constexpr int kTrialPlayouts = 4;
  const Count trial = CountBy(PlayOut(position, evaluator, kTrialPlayouts), position);
  if (std::ssize(trial.open) > board.points() / 4) return std::nullopt;
  Count count = Judge(position, evaluator);
  if (std::ssize(count.open) > board.points() / 10) return std::nullopt;
  return count;
}

}  // namespace kifumill::arena
