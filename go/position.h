#pragma once

#include <vector>

#include "go/board.h"

namespace kifumill::go {

enum class Legality { kLegal, kOccupied, kSuicide, kRepeatsPosition };

// Words that follow a move in a message, such as "is on an occupied point".
std::string_view Describe(Legality legality);

// Moves in rising order, so a pass comes last.
class MoveList {
 public:
  void push_back(Move move) { moves_[size_++] = static_cast<int16_t>(move); }
  void clear() { size_ = 0; }
  int size() const { return size_; }
  Move operator[](int index) const { return moves_[index]; }
  const int16_t* begin() const { return moves_.data(); }
  const int16_t* end() const { return moves_.data() + size_; }

 private:
  std::array<int16_t, kMaxMoves> moves_;
  int size_ = 0;
};

// A board with all that the rules and the network need of its past: no suicide, positional
// superko, and an end after two passes or 2N² moves. Within that length, neither playing nor
// assigning from a position of the same size allocates.
class Position {
 public:
  explicit Position(int size, float komi = kDefaultKomi)
      : Position(Board(size), Color::kBlack, komi) {}
  Position(const Board& board, Color to_play, float komi);

  const Board& board() const { return board_; }
  int size() const { return board_.size(); }
  Move pass() const { return board_.points(); }
  float komi() const { return komi_; }
  Color to_play() const { return to_play_; }
  int move_number() const { return move_number_; }
  int consecutive_passes() const { return consecutive_passes_; }
  int move_limit() const { return 2 * board_.points(); }
  bool game_over() const {
    return consecutive_passes_ >= 2 || (has_move_limit_ && move_number_ >= move_limit());
  }
  // For a game whose referee has no such limit.
  void LiftMoveLimit() { has_move_limit_ = false; }

  // For each point, its Color in the last 8 positions: two bits each, the newest lowest. A pass
  // counts as a position, and the first position stands in for those before it.
  std::span<const uint16_t> history() const { return std::span(history_).first(board_.points()); }

  Legality Check(Move move) const;
  void ListLegalMoves(MoveList& moves) const;

  // Plays for to_play(). The move may repeat a position, and the game may be over, since records
  // and GTP follow other rules too. It may not be kOccupied or kSuicide.
  void Play(Move move);

  void set_komi(float komi) { komi_ = komi; }
  // For records in which one colour moves twice.
  void set_to_play(Color color) { to_play_ = color; }
  // Replaces the stones without a move, as setup in the middle of a record does.
  void SetBoard(const Board& board);

 private:
  bool Repeats(Point point) const;

  Board board_;
  float komi_;
  Color to_play_;
  int move_number_ = 0;
  int consecutive_passes_ = 0;
  bool has_move_limit_ = true;
  std::array<uint16_t, kMaxPoints> history_{};
  // For each point, the bits of the colours that have ever stood there.
  std::array<uint8_t, kMaxPoints> ever_held_{};
  std::vector<uint64_t> hashes_;
};

}  // namespace kifumill::go
