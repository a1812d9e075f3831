#include "go/position.h"

#include <algorithm>

namespace kifumill::go {

std::string_view Describe(Legality legality) {
  switch (legality) {
    case Legality::kOccupied:
      return "is on an occupied point";
    case Legality::kSuicide:
      return "is suicide";
    case Legality::kRepeatsPosition:
      return "repeats an earlier position";
    default:
      return "is legal";
  }
}

Position::Position(const Board& board, Color to_play, float komi)
    : board_(board), komi_(komi), to_play_(to_play) {
  hashes_.reserve(move_limit() + 1);
  SetBoard(board);
}

void Position::SetBoard(const Board& board) {
  board_ = board;
  hashes_.push_back(board.hash());
  for (Point point = 0; point < board.points(); ++point) {
    const auto color = static_cast<uint8_t>(board.at(point));
    history_[point] = move_number_ == 0 ? color * 0x5555 : (history_[point] & ~3) | color;
    ever_held_[point] |= color;
  }
}

Legality Position::Check(Move move) const {
  if (move == pass()) return Legality::kLegal;
  if (board_.at(move) != Color::kEmpty) return Legality::kOccupied;
  if (board_.IsSuicide(move, to_play_)) return Legality::kSuicide;
  return Repeats(move) ? Legality::kRepeatsPosition : Legality::kLegal;
}

bool Position::Repeats(Point point) const {
  // The new position has the mover's stone here, so an equal one had it too. That is rare.
  if ((ever_held_[point] & static_cast<uint8_t>(to_play_)) == 0) return false;
  return std::ranges::find(hashes_, board_.HashAfter(point, to_play_)) != hashes_.end();
}

void Position::ListLegalMoves(MoveList& moves) const {
  moves.clear();
  for (Move move = 0; move <= pass(); ++move) {
    if (Check(move) == Legality::kLegal) moves.push_back(move);
  }
}

void Position::Play(Move move) {
  if (move == pass()) {
    ++consecutive_passes_;
  } else {
    consecutive_passes_ = 0;
    board_.Place(move, to_play_);
    ever_held_[move] |= static_cast<uint8_t>(to_play_);
    hashes_.reserve(move_limit() + 1);  // A copy starts without the room.
    hashes_.push_back(board_.hash());
  }
  const int points = board_.points();
  for (Point point = 0; point < points; ++point) {
    history_[point] = history_[point] << 2 | static_cast<uint16_t>(board_.at(point));
  }
  to_play_ = Opponent(to_play_);
  ++move_number_;
}

}  // namespace kifumill::go
