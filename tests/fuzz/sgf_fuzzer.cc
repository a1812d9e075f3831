#include "go/replay.h"
#include "go/sgf/reader.h"
#include "go/sgf/writer.h"
#include "tests/fuzz/fuzzing.h"

namespace kifumill::test {
namespace {

std::vector<go::PlayerMove> MovesOf(const go::GameRecord& game) {
  std::vector<go::PlayerMove> moves;
  for (const go::RecordNode& node : game.nodes) {
    if (node.move) moves.push_back(*node.move);
  }
  return moves;
}

}  // namespace

// Whatever we can read, we can write and read again.
void Fuzz(std::string_view input) {
  for (go::SgfReader reader(input); !reader.done();) {
    go::GameRecord game;
    if (!Accepts([&] { game = reader.Next(); })) continue;
    Accepts([&] { go::Replay(game); });

    const std::string written = go::FormatSgf(game);
    go::GameRecord again;
    CHECK(Accepts([&] { again = go::SgfReader(written).Next(); })) << written;
    CHECK(MovesOf(again) == MovesOf(game) && again.black == game.black) << written;
  }
}

}  // namespace kifumill::test
