#include "import/game_examples.h"

#include <algorithm>

#include "base/random.h"
#include "base/text.h"

namespace kifumill::importer {
namespace {

using preprocessing::Example;

// Black's lead, if the result states one as in "W+3.5".
float StatedScore(std::string_view result, float outcome) {
  std::string margin(Trim(result.substr(result.find('+') + 1)));
  std::ranges::replace(margin, ',', '.');
  const float points = ParseNumber<float>(margin).value_or(0);
  return points > 0 ? outcome * points : 0;
}

}  // namespace

uint64_t GameFingerprint(const go::GameRecord& game) {
  const auto code = [](const go::PlayerMove& stone) {
    return static_cast<uint64_t>(stone.move) << 2 | static_cast<uint64_t>(stone.color);
  };
  uint64_t hash = Mix(game.board_size);
  for (const go::RecordNode& node : game.nodes) {
    // A sum, since setup stones have no order.
    for (const go::PlayerMove& stone : node.setup) hash += Mix(~code(stone));
    if (node.move) hash = Mix(hash ^ code(*node.move));
  }
  return hash;
}

int ReplayUsableMoves(const go::GameRecord& game, const go::MoveVisitor& visit, int most) {
  int moves = 0;
  try {
    go::Replay(game, most, [&](const go::Position& position, go::Move move) {
      if (visit) visit(position, move);
      ++moves;
    });
  } catch (const go::Suicide&) {
    if (!game.allows_suicide) throw;
  }
  return moves;
}

int CountMoves(const go::GameRecord& game) {
  return static_cast<int>(
      std::ranges::count_if(game.nodes, [](auto& node) { return !!node.move; }));
}

std::vector<Example> ExamplesOfGame(const go::GameRecord& game, float outcome,
                                    go::FeatureSet features, go::Layout layout) {
  preprocessing::Provenance provenance{
      .game = static_cast<int64_t>(GameFingerprint(game)),
      .worker = "import",
      .game_length = CountMoves(game),
      .ending = "imported",
      .score = StatedScore(game.result, outcome),
      // A game that states none reads as 0.
      .komi = game.komi != 0 ? std::optional(game.komi) : std::nullopt,
      .input_features = std::string(Name(features)),
      .input_layout = std::string(Name(layout))};
  std::vector<Example> examples;
  examples.reserve(provenance.game_length);
  ReplayUsableMoves(game, [&](const go::Position& position, go::Move move) {
    provenance.move_number = position.move_number();
    examples.push_back({.x = go::FeatureBytes(position, features, layout),
                        .pi = std::vector(position.pass() + 1, 0.0F),
                        .outcome = outcome,
                        .c = move,
                        .provenance = provenance});
    examples.back().pi[move] = 1;
  });
  return examples;
}

}  // namespace kifumill::importer
