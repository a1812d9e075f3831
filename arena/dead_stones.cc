#include "arena/dead_stones.h"

#include <algorithm>
#include <cmath>

#include "go/pass_alive.h"

namespace kifumill::arena {
namespace {

constexpr int kPlayouts = 32;
// Smaller sacrifices kill eyes. Larger ones only throw a seki away.
constexpr int kLargestSacrifice = 3;

int ChainLength(const go::Board& board, go::Point stone) {
  int length = 1;
  for (go::Point p = board.next_in_chain(stone); p != stone; p = board.next_in_chain(p)) ++length;
  return length;
}

bool GivesAwayChain(const go::Position& position, go::Point point) {
  go::Board after = position.board();
  const int captured = after.Place(point, position.to_play());
  return captured == 0 && after.liberties(point) == 1 &&
         ChainLength(after, point) > kLargestSacrifice;
}

// A move by the policy, but a pass only when nothing else is worth playing.
go::Move PlayoutMove(const go::Position& position, std::span<float> logits, Random& random) {
  const go::Ownership settled = PassAliveOwnership(position.board());
  bool any = false;
  for (go::Point point = 0; point < position.pass(); ++point) {
    const bool playable = settled[point] == go::Color::kEmpty &&
                          position.Check(point) == go::Legality::kLegal &&
                          !FillsOwnEye(position, point) && !GivesAwayChain(position, point);
    if (!playable) logits[point] = -HUGE_VALF;
    any |= playable;
  }
  logits.back() = -HUGE_VALF;
  return any ? DrawMove(position, logits, random) : position.pass();
}

// For each point, in how many more playouts it ends as Black's than as White's.
std::vector<int> PlayOut(const go::Position& start, go::Evaluator& evaluator) {
  const go::InputFormat input = evaluator.input_format();
  const size_t points = input.points();
  const size_t moves = input.moves();
  std::vector<go::Position> games;
  games.reserve(kPlayouts);
  for (int i = 0; i < kPlayouts; ++i) {
    games.emplace_back(start.board(), i % 2 ? go::Color::kBlack : go::Color::kWhite, start.komi());
  }
  std::vector<int> votes(points);
  Random random(start.board().hash());
  while (!games.empty()) {
    std::vector<go::PlaneBits> planes(games.size() * points);
    std::vector<float> logits(games.size() * moves);
    std::vector<float> values(games.size());
    for (size_t i = 0; i < games.size(); ++i) {
      ComputePlanes(games[i], input.features, std::span(planes).subspan(i * points, points));
    }
    evaluator.Evaluate(planes, logits, values);
    for (size_t i = 0; i < games.size(); ++i) {
      games[i].Play(PlayoutMove(games[i], std::span(logits).subspan(i * moves, moves), random));
      if (!games[i].game_over()) continue;
      const go::Ownership owners = FinalOwnership(games[i].board());
      for (size_t p = 0; p < points; ++p) {
        votes[p] += (owners[p] == go::Color::kBlack) - (owners[p] == go::Color::kWhite);
      }
    }
    std::erase_if(games, [](const go::Position& game) { return game.game_over(); });
  }
  return votes;
}

}  // namespace

std::vector<go::Point> DeadStones(const go::Position& position, go::Evaluator& evaluator) {
  const go::Board& board = position.board();
  const std::vector<int> votes = PlayOut(position, evaluator);
  std::vector<go::Point> dead;
  for (go::Point stone = 0; stone < board.points(); ++stone) {
    if (board.at(stone) == go::Color::kEmpty) continue;
    int for_black = votes[stone];
    for (go::Point p = board.next_in_chain(stone); p != stone; p = board.next_in_chain(p))
      for_black += votes[p];
    if (board.at(stone) == go::Color::kBlack ? for_black < 0 : for_black > 0) dead.push_back(stone);
  }
  return dead;
}

float ScoreWithout(std::span<const go::Point> dead, const go::Position& position) {
  std::vector<go::Color> stones(position.board().stones().begin(), position.board().stones().end());
  for (const go::Point stone : dead) stones[stone] = go::Color::kEmpty;
  return AreaScore(go::Board(position.size(), stones), position.komi());
}

}  // namespace kifumill::arena
