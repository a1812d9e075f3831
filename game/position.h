#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "game/input_format.h"
#include "game/result.h"

namespace kifumill::game {

// A position of any game, as the search, self-play and the referee see it.
class Position {
 public:
  virtual ~Position() = default;

  virtual std::unique_ptr<Position> Clone() const = 0;
  // `other` is of the same game. This keeps its memory.
  virtual void Assign(const Position& other) = 0;

  const Game& game() const { return *game_; }
  // A player may move twice.
  virtual Color to_play() const = 0;
  virtual int move_number() const = 0;
  virtual Color at(int cell) const = 0;
  // A hash of what decides the rest of the game, but for repetitions, and not of how it came about.
  // A search needs it for transpositions. They gain nothing where the planes show no history, since
  // the cache then knows the position.
  virtual std::optional<uint64_t> StateKey() const { return std::nullopt; }

  // Until the game is over, there is at least one.
  virtual void ListLegalMoves(MoveList& moves) const = 0;
  virtual void Play(Move move) = 0;
  // A move that PUCT must try here, or at its root, however unlikely the network finds it.
  virtual std::optional<Move> UrgentMove(bool /*is_root*/) const { return std::nullopt; }

  virtual bool game_over() const = 0;
  // These are for a game that is over. The owners are +1 for Black, -1 for White or 0, and there
  // are none if the game has no such target.
  virtual Result result() const = 0;
  virtual std::vector<int8_t> Owners() const = 0;

  // Fills as many words as InputFormat says.
  virtual void Encode(FeatureSet features, std::span<PlaneBits> planes) const = 0;

 protected:
  explicit Position(const Game& game) : game_(&game) {}
  Position(const Position&) = default;
  Position& operator=(const Position&) = default;

 private:
  const Game* game_;
};

// Holds a Position as a value. Assigning one of the same game allocates nothing.
class AnyPosition {
 public:
  AnyPosition() = default;
  explicit AnyPosition(const Position& position) : held_(position.Clone()) {}
  AnyPosition(const AnyPosition& other) : held_(other.held_ ? other->Clone() : nullptr) {}
  AnyPosition(AnyPosition&&) = default;
  AnyPosition& operator=(AnyPosition&&) = default;
  AnyPosition& operator=(const AnyPosition& other) { return *this = AnyPosition(other); }
  AnyPosition& operator=(const Position& position);

  Position& operator*() { return *held_; }
  const Position& operator*() const { return *held_; }
  Position* operator->() { return held_.get(); }
  const Position* operator->() const { return held_.get(); }

 private:
  std::unique_ptr<Position> held_;
};

bool IsLegal(const Position& position, Move move);

// Encode, and then UnpackPlanes.
std::vector<uint8_t> FeatureBytes(const Position& position, FeatureSet features, Layout layout);

// The board as lines of text, with X for Black and O for White.
std::string FormatCells(const Position& position);

// "B+3.5" or "W+12" where there is a score, or else "B+" or "W+", and "0" for a draw, as in SGF.
std::string FormatResult(const Result& result);

}  // namespace kifumill::game
