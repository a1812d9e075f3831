#include "go/sgf_values.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace kifumill::go {
namespace {

// In small letters and without white space, which mail programs put even inside a point.
std::string Squeezed(std::string_view text) {
  std::string squeezed = Lowercase(text);
  std::erase_if(squeezed, [](unsigned char c) { return std::isspace(c); });
  return squeezed;
}

// Removes the first of `prefixes` that `text` starts with.
bool Consume(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  const auto* prefix = std::ranges::find_if(prefixes, [&](auto p) { return text.starts_with(p); });
  if (prefix == prefixes.end()) return false;
  text.remove_prefix(prefix->size());
  return true;
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

// The halves of "a:b"; both are the whole if it has no colon.
std::pair<std::string_view, std::string_view> Halves(std::string_view text) {
  const size_t colon = text.find(':');
  return {text.substr(0, colon), colon == std::string_view::npos ? text : text.substr(colon + 1)};
}

std::optional<Point> PointAt(std::string_view letters, int board_size) {
  const auto on_board = [&](char c) { return c >= 'a' && c < 'a' + board_size; };
  if (letters.size() != 2 || !std::ranges::all_of(letters, on_board)) return std::nullopt;
  return (letters[1] - 'a') * board_size + (letters[0] - 'a');
}

}  // namespace

std::optional<int> ParseSgfSize(std::string_view text) {
  const std::string squeezed = Squeezed(text);
  const auto [columns, rows] = Halves(squeezed);
  const int size = ParseNumber<int>(columns).value_or(0);
  if (columns != rows || size < kMinBoardSize || size > kMaxBoardSize) return std::nullopt;
  return size;
}

std::optional<float> ParseSgfKomi(std::string_view text) {
  std::string squeezed = Squeezed(text);
  if (IsOneOf(squeezed, {"", "none", "?"})) return 0.0F;
  std::ranges::replace(squeezed, ',', '.');
  std::string_view rest = squeezed;
  Consume(rest, {"+"});
  const std::string_view number = rest.substr(0, rest.find_first_not_of("-.0123456789"));
  const auto komi = ParseNumber<float>(number);
  if (!komi) return std::nullopt;
  rest.remove_prefix(number.size());
  Consume(rest, {"points", "point", "pts", "moku", "目"});
  if (IsOneOf(rest, {"½", "半"})) return *komi + std::copysign(0.5F, *komi);
  if (!rest.empty()) return std::nullopt;

  // Fox counts in hundredths: of a stone, which is two points, under Chinese rules.
  if (IsOneOf(number, {"275", "325", "375"})) return *komi / 50;
  if (IsOneOf(number, {"450", "550", "650", "700", "750"})) return *komi / 100;
  return komi;
}

std::optional<float> ParseSgfOutcome(std::string_view result) {
  const std::string squeezed = Squeezed(result);
  if (ParseNumber<float>(squeezed) == 0.0F ||
      IsOneOf(squeezed, {"draw", "drawn", "d", "jigo", "tie", "和棋", "持碁", "무승부"})) {
    return 0.0F;
  }
  std::string_view rest = squeezed;
  const bool black = Consume(rest, {"black", "b", "黑", "黒", "흑"});
  if (!black && !Consume(rest, {"white", "w", "白", "백"})) return std::nullopt;
  // A colour alone is not enough: "Black resigned" names the loser.
  const auto mentions = [&](std::string_view word) { return rest.find(word) != rest.npos; };
  const bool won = rest.empty() || Consume(rest, {"+", "win", "won"}) || mentions("胜") ||
                   mentions("勝") || mentions("승");
  if (!won) return std::nullopt;
  return black ? 1.0F : -1.0F;
}

std::optional<Move> ParseSgfMove(std::string_view text, int board_size) {
  const std::string letters = Squeezed(text);
  if (IsOneOf(letters, {"", "tt", "pass"})) return PassMove(board_size);
  return PointAt(letters, board_size);
}

std::optional<std::vector<Point>> ParseSgfPoints(std::string_view text, int board_size) {
  const std::string letters = Squeezed(text);
  std::vector<Point> points;
  if (letters.empty()) return points;
  const auto [from, to] = Halves(letters);
  const auto a = PointAt(from, board_size);
  const auto b = PointAt(to, board_size);
  if (!a || !b) return std::nullopt;
  const auto [top, bottom] = std::minmax({*a / board_size, *b / board_size});
  const auto [left, right] = std::minmax({*a % board_size, *b % board_size});
  for (int row = top; row <= bottom; ++row) {
    for (int column = left; column <= right; ++column) points.push_back(row * board_size + column);
  }
  return points;
}

}  // namespace kifumill::go
