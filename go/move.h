#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kifumill::go {

inline constexpr int kMinBoardSize = 5;
inline constexpr int kMaxBoardSize = 19;
inline constexpr int kMaxPoints = kMaxBoardSize * kMaxBoardSize;
inline constexpr int kMaxMoves = kMaxPoints + 1;
inline constexpr float kDefaultKomi = 7.5F;

// The values are bits, which the history and the scoring rely on.
enum class Color : uint8_t { kEmpty = 0, kBlack = 1, kWhite = 2 };

constexpr Color Opponent(Color color) {
  return color == Color::kBlack ? Color::kWhite : Color::kBlack;
}
// Turns a value for Black into one for `color`, and back.
constexpr float Sign(Color color) { return color == Color::kBlack ? 1.0F : -1.0F; }
constexpr std::string_view ColorName(Color color) {
  return color == Color::kBlack ? "Black" : "White";
}

// Points run row by row from the top left. A move is a point, or size * size for a pass.
using Point = int;
using Move = int;

constexpr Move PassMove(int board_size) { return board_size * board_size; }

struct PlayerMove {
  Color color;
  Move move;
  bool operator==(const PlayerMove&) const = default;
};

// As people and GTP spell moves: "D4" or "pass". Parsing ignores case.
std::string FormatMove(Move move, int board_size);
std::optional<Move> ParseMove(std::string_view text, int board_size);

}  // namespace kifumill::go
