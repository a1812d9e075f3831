#include "tests/support/boards.h"

#include <cmath>

#include <gtest/gtest.h>

#include "base/text.h"

namespace kifumill::test {

go::Board BoardOf(std::string_view diagram) {
  std::vector<go::Color> stones;
  for (const char c : diagram) {
    const size_t color = std::string_view(".XO").find(c);
    if (color != std::string_view::npos) stones.push_back(static_cast<go::Color>(color));
  }
  const auto size = static_cast<int>(std::sqrt(stones.size()));
  EXPECT_EQ(size * size, stones.size()) << "the diagram is not square";
  return {size, stones};
}

void PlayAll(go::Position& position, std::string_view moves) {
  for (const std::string_view word : Split(moves, " ")) {
    const go::Move move = go::ParseMove(word, position.size()).value();
    ASSERT_EQ(position.Check(move), go::Legality::kLegal) << word;
    position.Play(move);
  }
}

go::Move RandomMove(const go::Position& position, Random& random) {
  go::MoveList moves;
  position.ListLegalMoves(moves);
  return moves[static_cast<int>(random.Below(moves.size() - 1))];
}

}  // namespace kifumill::test
