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

Position::Position(const Board& board, Color to_play, float komi, const Rules& rules)
    : game::Position(game::GoOn(board.size())),
      board_(board),
      rules_(rules),
      komi_(komi),
      to_play_(to_play),
      pauses_left_(rules.counts_territory() ? 2 : 0) {
  ko_keys_.reserve(move_limit() + 1);
  set_prisoners(0);
  SetBoard(board);
}

float Position::area_komi() const {
  if (rules_.counts_territory()) return komi_ + static_cast<float>(stones_counted());
  return button_holder_ == Color::kEmpty ? komi_ : komi_ - Sign(button_holder_) / 2;
}

void Position::set_prisoners(int prisoners) {
  stones_put_down_ = stones_paid_for_ = StoneLead(board_) - prisoners;
}

void Position::set_to_play(Color color) {
  if (color != to_play_ && rules_.ko == Rules::Ko::kSituational) {
    if (move_number_ == 0) ko_keys_.clear();
    ko_keys_.push_back(KoKey(board_.hash(), color));
  }
  if (color != to_play_) num_recent_ = 0;
  to_play_ = color;
}

void Position::SetBoard(const Board& board) {
  const int added = StoneLead(board) - StoneLead(board_);
  stones_put_down_ += added;
  stones_paid_for_ += added;
  board_ = board;
  num_recent_ = 0;
  // What stood before the first setup was no position of the game.
  if (move_number_ == 0) ko_keys_.clear();
  ko_keys_.push_back(KoKey(board.hash(), to_play_));
  for (Point point = 0; point < board.points(); ++point) {
    const auto color = static_cast<uint8_t>(board.at(point));
    history_[point] = move_number_ == 0 ? color * 0x5555 : (history_[point] & ~3) | color;
    ever_held_[point] |= color;
  }
}

Legality Position::Check(Move move) const {
  if (move == pass()) return Legality::kLegal;
  if (board_.at(move) != Color::kEmpty) return Legality::kOccupied;
  if (board_.IsSuicide(move, to_play_)) return CheckSuicide(move);
  // The new position has the mover's stone here, so a repeated position must have had one here too.
  // That is rare.
  if ((ever_held_[move] & static_cast<uint8_t>(to_play_)) == 0) return Legality::kLegal;
  return Repeats(board_.HashAfter(move, to_play_)) ? Legality::kRepeatsPosition : Legality::kLegal;
}

Legality Position::CheckSuicide(Point point) const {
  const auto is_friend = [&](Point neighbor) { return board_.at(neighbor) == to_play_; };
  if (!rules_.suicide || std::ranges::none_of(board_.geometry().neighbors(point), is_friend)) {
    return Legality::kSuicide;
  }
  Board after = board_;
  after.Place(point, to_play_);
  return Repeats(after.hash()) ? Legality::kRepeatsPosition : Legality::kLegal;
}

bool Position::Repeats(uint64_t hash) const {
  const uint64_t key = KoKey(hash, Opponent(to_play_));
  if (rules_.ko != Rules::Ko::kSimple) return std::ranges::find(ko_keys_, key) != ko_keys_.end();
  return ko_keys_.size() >= 2 && ko_keys_[ko_keys_.size() - 2] == key;
}

uint64_t Position::KoKey(uint64_t hash, Color to_play) const {
  return rules_.ko == Rules::Ko::kSituational && to_play == Color::kWhite ? ~hash : hash;
}

void Position::ListLegalMoves(MoveList& moves) const {
  moves.clear();
  for (Move move = 0; move <= pass(); ++move) {
    if (Check(move) == Legality::kLegal) moves.push_back(move);
  }
}

std::optional<uint64_t> Position::StateKey() const {
  // Where territory counts, the prisoners are part of the state.
  const int counted = rules_.counts_territory() ? stones_counted() : 0;
  uint64_t key = board_.hash();
  for (const int part : {static_cast<int>(to_play_), ending_passes_, pauses_left_,
                         static_cast<int>(button_holder_), counted}) {
    key = Mix(key) + part;
  }
  return Mix(key);
}

void Position::Pass() {
  ++consecutive_passes_;
  if (button_is_free()) {
    button_holder_ = to_play_;
    // Once the button is taken, no earlier position can repeat.
    ko_keys_.clear();
  } else if (++ending_passes_ == 2 && pauses_left_ > 0) {
    --pauses_left_;
    ending_passes_ = 0;
    num_recent_ = 0;
    for (Point point = 0; point < board_.points(); ++point) {
      ever_held_[point] = (ever_held_[point] & 3) | static_cast<uint8_t>(board_.at(point)) << 2;
    }
  }
}

void Position::Play(Move move) {
  std::shift_right(recent_.begin(), recent_.end(), 1);
  recent_[0] = static_cast<int16_t>(move);
  num_recent_ = std::min(num_recent_ + 1, recent_.size());
  if (move == pass()) {
    Pass();
  } else {
    consecutive_passes_ = ending_passes_ = 0;
    board_.Place(move, to_play_);
    ever_held_[move] |= static_cast<uint8_t>(to_play_);
    const int stone = to_play_ == Color::kBlack ? 1 : -1;
    stones_put_down_ += stone;
    if (pauses_left_ > 0) stones_paid_for_ += stone;
  }
  ko_keys_.reserve(move_limit() + 1);  // A copied vector loses its capacity.
  ko_keys_.push_back(KoKey(board_.hash(), Opponent(to_play_)));
  const int points = board_.points();
  for (Point point = 0; point < points; ++point) {
    history_[point] = history_[point] << 2 | static_cast<uint16_t>(board_.at(point));
  }
  to_play_ = Opponent(to_play_);
  ++move_number_;
}

}  // namespace kifumill::go
