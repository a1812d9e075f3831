#pragma once

#include <vector>

#include "game/position.h"
#include "go/board.h"
#include "go/rules.h"

namespace kifumill::go {

enum class Legality { kLegal, kOccupied, kSuicide, kRepeatsPosition };

// Words that follow a move in a message, such as "is on an occupied point".
std::string_view Describe(Legality legality);

// A board with all that the rules and the network need of its past. A game ends with two passes, or
// at move 2N². Within that length, neither playing nor assigning from a position of the same size
// allocates.
//
// Under territory scoring, capturing a dead stone costs points. So, as under KataGo's rules, a game
// goes on after two passes, and after two more comes a clean-up, in which moves are free and which
// the third pair of passes ends.
class Position final : public game::Position {
 public:
  // `komi` includes what the rules pay for handicap stones.
  explicit Position(int size, float komi = kDefaultKomi, const Rules& rules = {})
      : Position(Board(size), Color::kBlack, komi, rules) {}
  Position(const Board& board, Color to_play, float komi, const Rules& rules = {});

  std::unique_ptr<game::Position> Clone() const override;
  void Assign(const game::Position& other) override;

  const Board& board() const { return board_; }
  Color at(Point point) const override { return board_.at(point); }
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
  Color to_play() const override { return to_play_; }
  int move_number() const override { return move_number_; }
  std::optional<uint64_t> StateKey() const override;
  int consecutive_passes() const { return consecutive_passes_; }
  int move_limit() const { return 2 * board_.points(); }

  // Whether passes would now lead to a count in which every stone lives.
  bool must_capture_dead_stones() const { return pauses_left_ == 0 && !ends_by_agreement_; }
  bool pass_would_end_game() const { return ending_passes_ > 0 && must_capture_dead_stones(); }
  bool ended_by_passes() const { return ending_passes_ >= 2 && !ends_by_agreement_; }
  bool game_over() const override {
    return ended_by_passes() || (has_move_limit_ && move_number_ >= move_limit());
  }
  // These count the stones as they stand.
  game::Result result() const override;
  std::vector<int8_t> Owners() const override;
  // People agree on the dead stones, or else play on. So their passes are never final, and they
  // have no clean-up.
  bool ends_by_agreement() const { return ends_by_agreement_; }
  void set_ends_by_agreement(bool agreement) { ends_by_agreement_ = agreement; }
  // Lets the game go past move 2N², for a referee that has no such limit.
  void LiftMoveLimit() { has_move_limit_ = false; }

  // For each point, its Color in the last 8 positions: two bits each, the newest lowest. A pass
  // counts as a position, and the first position stands in for those before it.
  std::span<const uint16_t> history() const { return std::span(history_).first(board_.points()); }

  // The last moves, the newest first. They go back no further than a setup, a move out of turn or
  // a pause after two passes.
  std::span<const int16_t> recent_moves() const { return std::span(recent_).first(num_recent_); }
  // Under territory scoring: 1 after the first pair of passes, and 2 in the clean-up.
  int pauses_taken() const {
    return rules_.counts_territory() && !ends_by_agreement_ ? 2 - pauses_left_ : 0;
  }
  // What stood on a point at the last pause.
  Color at_last_pause(Point point) const { return static_cast<Color>(ever_held_[point] >> 2); }
  bool pass_would_pause_or_end() const { return ending_passes_ > 0; }

  Legality Check(Move move) const;
  // In rising order, so the pass comes last.
  void ListLegalMoves(MoveList& moves) const override;
  std::optional<Move> UrgentMove(bool is_root) const override;
  void Encode(game::FeatureSet features, std::span<game::PlaneBits> planes) const override;

  // Plays for to_play(). The move may repeat a position, and the game may be over, since records
  // and GTP follow other rules too. It may not be kOccupied or kSuicide.
  void Play(Move move) override;

  void set_komi(float komi) { komi_ = komi; }
  // Sets the turn, for records in which one colour moves twice.
  void set_to_play(Color color);
  // Replaces the stones without a move, as setup in the middle of a record does.
  void SetBoard(const Board& board);
  // Sets the prisoners of a position whose earlier moves are not known.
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
  int ending_passes_ = 0;  // The passes that count towards the next pause, or the end.
  int pauses_left_;
  // These count Black's stones less White's: all that were put down, and those before the clean-up.
  int stones_put_down_ = 0;
  int stones_paid_for_ = 0;
  Color button_holder_ = Color::kEmpty;
  bool has_move_limit_ = true;
  bool ends_by_agreement_ = false;
  std::array<uint16_t, kMaxPoints> history_{};
  std::array<int16_t, 5> recent_{};
  size_t num_recent_ = 0;
  // For each point, the bits of the colours that have ever stood there, and above them those of
  // at_last_pause.
  std::array<uint8_t, kMaxPoints> ever_held_{};
  std::vector<uint64_t> ko_keys_;  // A key for each position so far.
};

// Throws if the position is of another game.
const Position& AsGo(const game::Position& position);

}  // namespace kifumill::go
