#include "arena/tournament/results_file.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace kifumill::arena {
namespace {

constexpr int kResultsVersion = 1;
constexpr uint64_t kMaxResultsBytes = 1 << 30;

StoredGame ParseStoredGame(std::string_view line) {
  const auto json = nlohmann::json::parse(line);
  if (json.at("version") != kResultsVersion) Fail("it is of a later release");
  const double points = json.at("points");
  const int64_t game = json.at("game");
  if ((points != 0 && points != 0.5 && points != 1) || game < 0) Fail("it is no game's result");
  return {.conditions = json.at("conditions"),
          .player = json.at("player"),
          .opponent = json.at("opponent"),
          .game = game,
          .identity = json.at("identity"),
          .half_points = static_cast<int>(2 * points)};
}

}  // namespace

std::vector<StoredGame> ReadResults(const Path& file) {
  if (!LocalFileSystem().Stat(file)) return {};
  const std::string text = ReadFile(file, kMaxResultsBytes);
  std::vector<StoredGame> games;
  for (const std::string_view line :
       Split(std::string_view(text).substr(0, text.rfind('\n') + 1), "\n")) {
    if (Trim(line).empty()) continue;
    try {
      games.push_back(ParseStoredGame(line));
    } catch (const std::exception& error) {
      throw Error(file, fmt::format("cannot read result {}: {}", games.size() + 1,
                                    Excerpt(error.what(), 200)));
    }
  }
  return games;
}

ResultsWriter::ResultsWriter(Path file)
    : file_(std::move(file)),
      lock_(Lock(FolderOf(file_) / ".lock", "another tournament is at work in this folder",
                 LocalFileSystem())) {}

void ResultsWriter::Append(const StoredGame& game) {
  const nlohmann::ordered_json line = {{"version", kResultsVersion},
                                       {"conditions", game.conditions},
                                       {"player", game.player},
                                       {"opponent", game.opponent},
                                       {"game", game.game},
                                       {"identity", game.identity},
                                       {"points", game.half_points / 2.0}};
  bytes_ = AppendLine(file_, line.dump(), LocalFileSystem(), bytes_);
}

}  // namespace kifumill::arena
