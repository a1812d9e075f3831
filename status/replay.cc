#include "status/replay.h"

#include <cmath>

#include "base/error.h"
#include "preprocessing/example_planes.h"
#include "preprocessing/record_reader.h"

namespace kifumill::status {
namespace {

using go::Color;
using preprocessing::Diagram;

Replay::Step Difference(std::span<const Color> before, std::span<const Color> after) {
  Replay::Step step;
  for (go::Point point = 0; point < std::ssize(after); ++point) {
    if (before[point] == after[point]) continue;
    if (after[point] == Color::kBlack) step.black.push_back(point);
    if (after[point] == Color::kWhite) step.white.push_back(point);
    if (after[point] == Color::kEmpty) step.empty.push_back(point);
  }
  return step;
}

go::Move MoveOf(const Replay::Step& step, int board_size) {
  if (!step.black.empty()) return step.black[0];
  return step.white.empty() ? go::PassMove(board_size) : step.white[0];
}

// No example follows the last move, so it is played here.
std::optional<Replay::Step> LastStep(const Diagram& diagram, int size, int64_t move) {
  if (move < 0 || move > go::PassMove(size)) return std::nullopt;
  go::Board board(size, diagram.stones);
  const auto point = static_cast<go::Point>(move);
  if (point != go::PassMove(size)) {
    if (board.at(point) != Color::kEmpty) return {};
    board.Place(point, diagram.to_play);
  }
  Replay::Step step = Difference(diagram.stones, board.stones());
  step.move = point;
  return step;
}

std::string ResultOf(const preprocessing::Example& example) {
  if (example.outcome == 0) return "Draw";
  const std::string winner = example.outcome > 0 ? "B+" : "W+";
  const auto& from = example.provenance;
  if (from && from->ending == "resignation") return winner + "R";
  return from && from->score ? fmt::format("{}{}", winner, std::abs(*from->score)) : winner;
}

}  // namespace

Replay ReadReplay(const Path& path, go::Layout layout, FileSystem& fs) {
  constexpr size_t kMaxSteps = 2 * go::kMaxPoints;
  Replay replay;
  Diagram diagram;
  std::optional<int64_t> last_move;
  const auto add = [&](const preprocessing::Example& example) {
    const int size = example.shape().board_size;
    const bool first = replay.steps.empty();
    if (first) {
      replay = {size, example.provenance ? example.provenance->worker : "", ResultOf(example)};
      diagram.stones.resize(size * size);
    } else if (size != replay.board_size || replay.steps.size() == kMaxSteps ||
               (example.provenance && example.provenance->move_number == 0)) {
      return false;
    }
    const Diagram before = std::exchange(diagram, DiagramOf(example, layout));
    Replay::Step& step = replay.steps.emplace_back(Difference(before.stones, diagram.stones));
    if (!first) step.move = MoveOf(step, size);
    step.value = example.q;
    last_move = example.c;
    return true;
  };

  return NamingFile(path, [&] {
    preprocessing::RecordReader reader(path, fs);
    for (preprocessing::Example example; reader.NextExample(example) && add(example);) continue;
    if (replay.steps.empty()) Fail("the file holds no examples");
    if (auto last = LastStep(diagram, replay.board_size, last_move.value_or(-1))) {
      replay.steps.push_back(std::move(*last));
    }
    return replay;
  });
}

}  // namespace kifumill::status
