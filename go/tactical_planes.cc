#include "go/tactical_planes.h"

#include "go/tactics.h"

namespace kifumill::go {
namespace {

constexpr PlaneBits Bit(int plane, bool set = true) { return PlaneBits{set} << plane; }

// The history has two bits for each position, the newest lowest.
bool WasPlayed(uint16_t history, int moves_ago) {
  const int since = history >> 2 * moves_ago;
  return (since & 0b0011) != 0 && (since & 0b1100) == 0;
}

// Every point has one bit that says what is there. The union of an empty point's neighbours' bits
// then answers nearly all that is asked about it, without a branch for each neighbour.
constexpr int kFree = 1;
constexpr int Chain(Color color, int liberties) {
  return 1 << ((color == Color::kBlack ? 0 : 3) + std::min(liberties, 3));
}

class Surroundings {
 public:
  Surroundings(const Board& board, Point point, std::span<const uint8_t> kinds)
      : board_(board), point_(point) {
    for (const Point neighbor : board.geometry().neighbors(point)) {
      seen_ |= kinds[neighbor];
      free_ += kinds[neighbor] & kFree;
    }
  }

  bool Captures(Color color) const { return (seen_ & Chain(Opponent(color), 1)) != 0; }
  bool IsSelfAtari(Color color) const {
    if (free_ >= 2 || (seen_ & (Chain(color, 3) | Chain(Opponent(color), 1))) != 0) return false;
    return (seen_ & Chain(color, 2)) == 0 || go::IsSelfAtari(board_, point_, color);
  }

 private:
  const Board& board_;
  Point point_;
  int seen_ = 0;
  int free_ = 0;
};

PlaneBits EmptyPointPlanes(const Position& position, Point point, std::span<const uint8_t> kinds) {
  const Surroundings around(position.board(), point, kinds);
  const Color mover = position.to_play();
  const PlaneBits for_opponent = Bit(kOpponentSelfAtari, around.IsSelfAtari(Opponent(mover)));
  if (position.Check(point) != Legality::kLegal) return for_opponent | Bit(kIllegal);
  return for_opponent | Bit(kCaptures, around.Captures(mover)) |
         Bit(kSelfAtari, around.IsSelfAtari(mover));
}

void MarkLadder(const Position& position, Point head, std::span<PlaneBits> planes) {
  const Board& board = position.board();
  bool caught = board.liberties(head) == 1 && IsCaughtInLadder(board, head);
  if (board.liberties(head) == 2) {
    const auto [first, second] = board.TwoLiberties(head);
    for (const Point liberty : {first, second}) {
      if (!StartsLadder(board, head, liberty)) continue;
      caught = true;
      planes[liberty] |= Bit(kStartsLadder, board.at(head) != position.to_play());
    }
  }
  for (Point stone = head; caught && (planes[stone] & Bit(kLaddered)) == 0;) {
    planes[stone] |= Bit(kLaddered);
    stone = board.next_in_chain(stone);
  }
}

}  // namespace

void ComputeTacticalPlanes(const Position& position, std::span<PlaneBits> planes) {
  const Board& board = position.board();
  const PlaneBits everywhere = Bit(kOnBoard) |
                               Bit(kBlackToMove, position.to_play() == Color::kBlack) |
                               Bit(kOpponentPassed, position.pass_would_end_game());
  std::array<uint8_t, kMaxPoints + 1> kinds;
  kinds[board.points()] = 0;
  MoveList empty_points;
  MoveList weak_chains;
  for (Point point = 0; point < board.points(); ++point) {
    const uint16_t history = position.history()[point];
    planes[point] = everywhere | Bit(kLastMove, WasPlayed(history, 0)) |
                    Bit(kMoveBeforeLast, WasPlayed(history, 1));
    if (board.at(point) == Color::kEmpty) {
      kinds[point] = kFree;
      empty_points.push_back(point);
      continue;
    }
    const int liberties = board.liberties(point);
    kinds[point] = Chain(board.at(point), liberties);
    planes[point] |= Bit(board.at(point) == position.to_play() ? kMoverStone : kOpponentStone) |
                     Bit(kOneLiberty + std::min(liberties, 3) - 1, liberties <= 3);
    if (liberties <= 2 && board.is_head(point)) weak_chains.push_back(point);
  }
  for (const Point point : empty_points) planes[point] |= EmptyPointPlanes(position, point, kinds);
  for (const Point head : weak_chains) MarkLadder(position, head, planes);
}

}  // namespace kifumill::go
