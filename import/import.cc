#include "import/import.h"

#include <algorithm>

#include "base/files.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "go/sgf_reader.h"
#include "go/sgf_values.h"
#include "import/game_examples.h"
#include "import/import_output.h"

namespace kifumill::importer {
namespace {

using preprocessing::Example;

constexpr size_t kFilesPerSync = 256;
// Ends the flood of messages from a file that only looks like a collection.
constexpr int kMaxSkipsPerFile = 100'000;

// A name that readers will list, that fits on a line of meta.txt, and that has room for a suffix.
std::string OutputStem(const Path& input) {
  constexpr size_t kMaxStemBytes = 200;
  std::string stem = input.stem().native().substr(0, kMaxStemBytes);
  std::ranges::replace_if(stem, [](unsigned char c) { return c < ' '; }, '_');
  if (stem.starts_with('.')) stem[0] = '_';
  return stem;
}

struct Refusal {
  std::string reason;
  std::string cause;
};

class Importer {
 public:
  Importer(std::span<const Path> files, const ImportOptions& options)
      : files_(files), options_(options) {
    std::set<std::string> stems;
    for (const Path& file : files)
      first_of_its_name_.push_back(stems.insert(OutputStem(file)).second);
  }

  ImportSummary Run() {
    // Each task strides through the list, which spreads a folder of large collections over all.
    const size_t tasks = std::max<size_t>(options_.threads, files_.size() / kFilesPerSync);
    ThreadPool(options_.threads).ForEach(tasks, [&](size_t task) {
      FileBatch batch;
      for (size_t i = task; i < files_.size() && !options_.stop.stop_requested(); i += tasks) {
        ImportFile(i, batch);
      }
      batch.Commit();
    });
    return summary_;
  }

 private:
  void ImportFile(size_t index, FileBatch& batch) {
    const Path& path = files_[index];
    std::string sgf;
    std::optional<go::SgfReader> reader;
    try {
      sgf = ReadFile(path, go::kMaxSgfFileBytes);
      reader.emplace(sgf);
    } catch (const Error& error) {
      Skip(path, {"unreadable", error.cause()});
    }

    PendingRecords training(options_.output_dir);
    PendingRecords holdout(options_.holdout_dir);
    int skips = 0;
    for (int number = 1; reader && !reader->done(); ++number) {
      if (options_.stop.stop_requested()) return;
      std::vector<Example> examples;
      if (auto refusal = ConvertNextGame(*reader, examples)) {
        const bool in_collection = number > 1 || !reader->done();
        if (in_collection) refusal->cause.insert(0, fmt::format("game {}: ", number));
        const bool gives_up = ++skips == kMaxSkipsPerFile && !reader->done();
        if (gives_up) {
          refusal->cause += fmt::format("; at the limit of {} skips, the rest is not read", skips);
          reader.reset();
        }
        Skip(path, *refusal);
        continue;
      }
      const bool held_out =
          Random(options_.seed, examples[0].provenance->game).Chance(options_.holdout_fraction);
      for (const Example& example : examples) (held_out ? holdout : training).Add(example);
      Count(examples, held_out);
    }
    int written = Write(index, training, training_folder_, batch);
    // With one folder for both, one list of names must serve.
    const bool shared = options_.holdout_dir == options_.output_dir;
    written += Write(index, holdout, shared ? training_folder_ : holdout_folder_, batch);
    const std::scoped_lock lock(mutex_);
    ++summary_.files;
    summary_.files_written += written;
  }

  // False if there was nothing to write.
  bool Write(size_t index, PendingRecords& records, OutputFolder& folder, FileBatch& batch) const {
    if (records.empty()) return false;
    const std::optional<Path> path =
        folder.PlaceFor(OutputStem(files_[index]), records.identity(), first_of_its_name_[index]);
    if (path) records.WriteAs(*path, batch);
    return path.has_value();
  }

  std::optional<Refusal> ConvertNextGame(go::SgfReader& reader,
                                         std::vector<Example>& examples) const {
    go::GameRecord game;
    try {
      game = reader.Next();
    } catch (const go::UnsupportedBoardSize& error) {
      return Refusal{"board_size", error.cause()};
    } catch (const go::IllegalMove& error) {
      return Refusal{"illegal_move", error.cause()};
    } catch (const Error& error) {
      return Refusal{"malformed", error.cause()};
    }
    if (options_.board_size && game.board_size != options_.board_size) {
      return Refusal{"board_size", fmt::format("the board size is {}, not {}", game.board_size,
                                               *options_.board_size)};
    }
    const auto outcome = go::ParseSgfOutcome(game.result);
    if (game.result.empty()) return Refusal{"no_result", "the game has no result"};
    if (!outcome) {
      return Refusal{"no_result", fmt::format("the game has no result: RE[{}] is no win or draw",
                                              Excerpt(game.result))};
    }
    try {
      examples = ExamplesOfGame(game, *outcome, options_.features, options_.layout);
    } catch (const Error& error) {
      return Refusal{"illegal_move", error.cause()};
    }
    if (examples.empty()) return Refusal{"no_moves", "the game has no moves"};
    return std::nullopt;
  }

  void Skip(const Path& path, const Refusal& refusal) {
    const std::scoped_lock lock(mutex_);
    ++summary_.skipped_by_reason[refusal.reason];
    options_.on_skip(Error(path, refusal.cause));
  }

  void Count(std::span<const Example> game, bool held_out) {
    const std::scoped_lock lock(mutex_);
    ++summary_.games;
    summary_.examples += std::ssize(game);
    summary_.holdout_games += held_out;
    summary_.holdout_examples += held_out ? std::ssize(game) : 0;
    ++summary_.games_by_board_size[game[0].shape().board_size];
    options_.on_progress(summary_);
  }

  std::span<const Path> files_;
  const ImportOptions& options_;
  std::vector<bool> first_of_its_name_;
  OutputFolder training_folder_{options_.output_dir};
  OutputFolder holdout_folder_{options_.holdout_dir};
  std::mutex mutex_;
  ImportSummary summary_;
};

}  // namespace

int64_t ImportSummary::skipped() const {
  int64_t total = 0;
  for (const auto& [reason, count] : skipped_by_reason) total += count;
  return total;
}

std::vector<Path> FindSgfFiles(std::span<const std::string> arguments) {
  const auto is_sgf = [](std::string_view name) { return Lowercase(name).ends_with(".sgf"); };
  const Path here = std::filesystem::current_path();
  std::set<std::string> seen;
  std::vector<Path> files;
  for (Path& file : ExpandFolders(arguments, is_sgf, ".sgf")) {
    if (seen.insert((here / file).lexically_normal()).second) files.push_back(std::move(file));
  }
  return files;
}

ImportSummary ImportGames(std::span<const Path> files, const ImportOptions& options) {
  return Importer(files, options).Run();
}

}  // namespace kifumill::importer
