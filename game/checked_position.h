#pragma once

#include "game/position.h"

namespace kifumill::game {

// A position of any game but Go. If the game's code throws, or says what cannot be, the call throws
// an Error with the moves that led there.
class CheckedPosition final : public Position {
 public:
  // The game's first.
  explicit CheckedPosition(const Game& game);
  CheckedPosition(const CheckedPosition& other);
  CheckedPosition& operator=(const CheckedPosition& other);

  std::unique_ptr<Position> Clone() const override;
  void Assign(const Position& other) override;

  Color to_play() const override { return to_play_; }
  int move_number() const override { return static_cast<int>(played_.size()); }
  Color at(int cell) const override;
  void ListLegalMoves(MoveList& moves) const override;
  void Play(Move move) override;
  bool game_over() const override { return result_.has_value(); }
  Result result() const override { return result_.value(); }
  std::vector<int8_t> Owners() const override;
  void Encode(FeatureSet features, std::span<PlaneBits> planes) const override;

  // The game's own, or else that of the pieces and the turn.
  uint64_t hash() const;
  // Such as "after a1 b2", or "at the start".
  std::string Whereabouts() const;
  [[noreturn]] void Blame(std::string_view fault) const;

 private:
  template <typename Call>
  auto Asking(const Call& call) const;
  // Takes the result and the turn from a new state.
  void Settle();

  std::unique_ptr<State> state_;
  std::vector<int16_t> played_;
  Color to_play_ = Color::kBlack;
  std::optional<Result> result_;
};

}  // namespace kifumill::game
