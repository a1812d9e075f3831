#pragma once

#include <vector>

#include "go/board.h"
#include "go/rules.h"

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

// A board with all that the rules and the network need of its past. A game ends with two passes, or
// at move 2N². Within that length, neither playing nor assigning from a position of the same size
// allocates.
//
// Under territory scoring, capturing a dead stone costs points. So, as under KataGo's rules, a game
// goes on after two passes, and after two more comes a clean-up, in which moves are free and which
// the third pair of passes ends.
class Position {
 public:
  // `komi` includes what the rules pay for handicap stones.
  explicit Position(int size, float komi = kDefaultKomi, const Rules& rules = {})
      : Position(Board(size), Color::kBlack, komi, rules) {}
  Position(const Board& board, Color to_play, float komi, const Rules& rules = {});

  const Board& board() const { return board_; }
  int size() const { return board_.size(); }
  Move pass() const { return board_.points(); }
  const Rules& rules() const { return rules_; }
  float komi() const { return komi_; }
  // The komi at which a count by area gives the score of these rules, taxes aside. Territory is
  // area less a point for each stone that a colour has put down, so this is all that a network
  // needs to know of prisoners.
  float area_komi() const;
  // The stones that Black has captured less those that White has. A clean-up adjusts them so that
  // its moves change no score.
  int prisoners() const { return StoneLead(board_) - stones_counted(); }
  bool button_is_free() const { return rules_.button && button_holder_ == Color::kEmpty; }
  Color to_play() const { return to_play_; }
  int move_number() const { return move_number_; }
  int consecutive_passes() const { return consecutive_passes_; }
  int move_limit() const { return 2 * board_.points(); }

  // Whether passes would now lead to a count in which every stone lives.
  bool must_capture_dead_stones() const { return pauses_left_ == 0 && !ends_by_agreement_; }
  bool pass_would_end_game() const { return ending_passes_ > 0 && must_capture_dead_stones(); }
  bool ended_by_passes() const { return ending_passes_ >= 2 && !ends_by_agreement_; }
  bool game_over() const {
    return ended_by_passes() || (has_move_limit_ && move_number_ >= move_limit());
  }
  // People agree on the dead stones, or else play on. So their passes are never final, and they
  // have no clean-up.
  bool ends_by_agreement() const { return ends_by_agreement_; }
  void set_ends_by_agreement(bool agreement) { ends_by_agreement_ = agreement; }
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

  // For records in which one colour moves twice.
  void set_to_play(Color color);
  // Replaces the stones without a move, as setup in the middle of a record does.
  void SetBoard(const Board& board);
  // For a position whose earlier moves are not known.
  void set_prisoners(int prisoners);

 private:
  static int StoneLead(const Board& board) {
    return board.CountStones(Color::kBlack) - board.CountStones(Color::kWhite);
  }
  int stones_counted() const {
    return rules_.counts_territory() && !ends_by_agreement_ ? stones_paid_for_ : stones_put_down_;
  }
  Legality CheckSuicide(Point point) const;
  // Whether the ko rule forbids the mover to leave stones with this hash.
  bool Repeats(uint64_t hash) const;
  uint64_t KoKey(uint64_t hash, Color to_play) const;
  void Pass();

  Board board_;
  Rules rules_;
  float komi_;
  Color to_play_;
  int move_number_ = 0;
  int consecutive_passes_ = 0;
  int ending_passes_ = 0;  // Those of them that count towards the next pause, or the end.
  int pauses_left_;
  // Black's less White's: all, and those before the clean-up.
  int stones_put_down_ = 0;
  int stones_paid_for_ = 0;
  Color button_holder_ = Color::kEmpty;
  bool has_move_limit_ = true;
  bool ends_by_agreement_ = false;
  std::array<uint16_t, kMaxPoints> history_{};
  // For each point, the bits of the colours that have ever stood there.
  std::array<uint8_t, kMaxPoints> ever_held_{};
  std::vector<uint64_t> ko_keys_;  // Of the positions so far.
};

}  // namespace kifumill::go
