#include "preprocessing/example_diagram.h"

#include "base/error.h"
#include "base/text.h"
#include "preprocessing/example_planes.h"

namespace kifumill::preprocessing {
namespace {

std::string Caption(const Example& example, go::Color to_play, int size) {
  std::string text =
      fmt::format("{} to play, outcome {:+g}", go::ColorName(to_play), example.outcome);
  if (example.q) text += fmt::format(", q {:+.3f}", *example.q);
  if (example.n) text += fmt::format(", {} visits", *example.n);
  if (example.c && *example.c >= 0 && *example.c <= go::PassMove(size)) {
    text += fmt::format(", played {}", go::FormatMove(static_cast<go::Move>(*example.c), size));
  }
  if (const auto& from = example.provenance) {
    text +=
        fmt::format("\nMove {} of {} in game {:016x}, from {}", from->move_number + 1ULL,
                    from->game_length, static_cast<uint64_t>(from->game), Excerpt(from->worker));
  }
  return text;
}

std::string Percent(float probability) {
  return probability < 0.005F ? "." : fmt::format("{:.0f}", 100 * probability);
}

}  // namespace

std::string DrawExample(const Example& example, go::Layout layout) {
  const int size = example.shape().board_size;
  const Diagram diagram = DiagramOf(example, layout);
  const auto stone = [&](go::Point point) {
    const go::Color color = diagram.stones[point];
    return color == go::Color::kBlack ? 'X' : color == go::Color::kWhite ? 'O' : '.';
  };

  std::string text = Caption(example, diagram.to_play, size);
  for (int row = -1; row < size; ++row) {
    std::string board = row < 0 ? "  " : fmt::format("{:2}", size - row);
    std::string policy;
    for (int column = 0; column < size; ++column) {
      const std::string letter = go::FormatMove(column, size).substr(0, 1);
      const go::Point point = row * size + column;
      board += {' ', row < 0 ? letter[0] : stone(point)};
      policy += fmt::format("{:>4}", row < 0 ? letter : Percent(example.pi[point]));
    }
    text += fmt::format("\n{}  {}", board, policy);
  }
  return text + fmt::format("\nX is Black. The policy is in percent; pass has {:.0f}.",
                            100 * example.pi.back());
}

}  // namespace kifumill::preprocessing
