#include "gather/pass/game_reader.h"

#include <algorithm>

#include "base/clock.h"
#include "gather/plain_example.h"

namespace kifumill::gather {
namespace {

using preprocessing::Example;
using preprocessing::ExampleShape;

void CheckGameName(std::string_view path) {
  // Leaves room for a chunk's index and extensions in a name of 255 bytes.
  constexpr size_t kMaxModelBytes = 200;
  if (path.find('/') == std::string_view::npos) Fail("it is not in a model's folder");
  if (path.find_first_of("\r\n") != std::string_view::npos) {
    Fail("meta.txt cannot list a name with a line break");
  }
  if (ModelOf(path).size() > kMaxModelBytes) {
    Fail("its model's name is over the limit of {} bytes", kMaxModelBytes);
  }
}

// Minigo's files hold one game each; ours say where a game starts.
void Count(const Example& example, Tally& tally) {
  const auto& from = example.provenance;
  if (tally.examples++ == 0 || (from && from->move_number == 0)) {
    ++tally.games;
    tally.black_wins += example.outcome > 0;
    tally.white_wins += example.outcome < 0;
    if (from) {
      tally.moves += std::clamp<int64_t>(from->game_length, 0, 1 << 20);
      tally.known_endings += !from->ending.empty();
      tally.resignations += from->ending == "resignation";
    }
  }
  if (!from) ++tally.moves;
}

}  // namespace

GameReader::GameReader(Path selfplay, ExampleShape shape, StampRule rule, FileSystem& fs,
                       BlockReader& blocks)
    : selfplay_(std::move(selfplay)), shape_(shape), rule_(rule), fs_(fs), blocks_(blocks) {}

Reading GameReader::Read(GameRow& game) {
  const Path path = selfplay_ / game.path;
  const bool was_skipped = game.state == State::kSkipped;
  int64_t stamp = 0;
  sound_ = false;
  try {
    const auto info = fs_.Stat(path);
    if (!info && game.taken.examples == 0) return {Reading::kGone};
    if (!info) Fail("it was removed with only {} of its examples gathered", game.taken.examples);
    stamp = rule_.StampOf(*info);
    if (was_skipped && stamp != 0 && stamp == game.stamp) return {Reading::kUnchanged};
    CheckGameName(game.path);
    // Pipes have no size either, and opening one would block.
    if (info->size == 0) Fail("the file is empty");

    Reading reading;
    Check(path, game, reading);
    if (game.state != State::kHeld) {
      game.finished_micros = std::min(info->modified_micros, UnixMicros());
    }
    game.state = State::kHeld;
    game.bytes = static_cast<int64_t>(info->size);
    game.stamp = 0;
    game.cause.clear();
    sound_ = true;
    return reading;
  } catch (const Error& error) {
    game.state = State::kSkipped;
    // Damage lasts until the file changes, but failed I/O deserves another try.
    game.stamp = error.path().empty() ? stamp : 0;
    game.cause = error.cause();
    return {was_skipped ? Reading::kSkippedAgain : Reading::kNewlySkipped};
  }
}

void GameReader::Check(const Path& path, GameRow& game, Reading& reading) {
  Tally tally;
  Digest taken;
  for (blocks_.Open(path); !blocks_.done();) {
    const Records block = blocks_.Next();
    kept_ = tally.examples == 0 ? std::optional(block) : std::nullopt;
    taken.Add(block.first(std::min(game.taken.examples - taken.examples, std::ssize(block))));
    for (const std::string_view record : block) {
      try {
        CheckExample(record, tally);
      } catch (const Error& error) {
        Fail("record {}: {}", tally.examples + 1, error.cause());
      }
    }
  }
  if (tally.examples == 0) Fail("the file holds no examples");
  if (taken != game.taken) {
    Fail("it was changed after {} of its examples were gathered", game.taken.examples);
  }
  if (game.examples == 0) reading.tally = tally;
  if (example_.provenance) reading.worker = example_.provenance->worker;
  game.examples = tally.examples;
}

void GameReader::CheckExample(std::string_view record, Tally& tally) {
  const auto glance = GlanceAtPlainExample(Payload(record), shape_);
  if (glance && !glance->starts_game && tally.examples > 0) {
    ++tally.examples;
    tally.moves += !glance->has_provenance;
    return;
  }
  codec_.Parse(Payload(record), example_);
  if (const ExampleShape shape = example_.shape(); shape != shape_) {
    Fail("its board size is {} with {} feature planes, but the run's is {} with {}",
         shape.board_size, shape.planes, shape_.board_size, shape_.planes);
  }
  Count(example_, tally);
}

std::optional<ExampleShape> CommonShape(const Path& folder, std::vector<std::string> files,
                                        FileSystem& fs) {
  constexpr size_t kVoters = 15;
  Random(0).Shuffle(files);
  std::vector<ExampleShape> votes;
  BlockReader blocks(fs);
  preprocessing::ExampleCodec codec;
  for (size_t i = 0; i < files.size() && votes.size() < kVoters; ++i) {
    try {
      if (fs.Stat(folder / files[i]).value_or(FileInfo{}).size == 0) continue;
      blocks.Open(folder / files[i]);
      const Records block = blocks.Next();
      if (!block.empty()) votes.push_back(codec.Parse(Payload(block[0])).shape());
    } catch (const Error&) {
      continue;  // It is named when its turn to be gathered comes.
    }
  }
  if (votes.empty()) return std::nullopt;
  return std::ranges::max(votes, {}, [&](auto shape) { return std::ranges::count(votes, shape); });
}

}  // namespace kifumill::gather
