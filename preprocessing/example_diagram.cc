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
  const ExampleShape shape = example.shape();
  const auto turn = TurnPlane(shape);
  if (!turn) Fail("cannot draw {} planes, which are no known feature set", shape.planes);
  const int size = shape.board_size;
  const bool black_moves = PlaneAt(example, layout, *turn, 0) != 0;
  // Not through go::Board, which would refuse the very positions that are worth a look.
  const auto stone = [&](go::Point point) {
    if (PlaneAt(example, layout, black_moves ? 0 : 1, point) != 0) return 'X';
    return PlaneAt(example, layout, black_moves ? 1 : 0, point) != 0 ? 'O' : '.';
  };

  std::string text = Caption(example, black_moves ? go::Color::kBlack : go::Color::kWhite, size);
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
