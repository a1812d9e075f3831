#include "status/overlap.h"

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>
#include <glog/logging.h>

#include "base/files.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "preprocessing/record_files.h"
#include "preprocessing/stored_games.h"

namespace kifumill::status {
namespace {

using preprocessing::StoredGame;

// Calls `visit` from one thread at a time.
void VisitGames(const Path& folder, FileSystem& fs, ThreadPool& pool,
                const std::function<void(const StoredGame&)>& visit) {
  std::mutex mutex;
  std::vector<Path> files;
  try {
    // A link to one of the run's own folders would show its games twice.
    for (const DirectoryEntry& model : fs.List(folder)) {
      const Path path = folder / model.name;
      const bool leads_back = is_symlink(path) && FolderOf(FolderOf(weakly_canonical(path))) ==
                                                      weakly_canonical(FolderOf(folder));
      if (!model.is_directory || model.name.starts_with('.') || leads_back) continue;
      std::ranges::move(FindFiles(path, preprocessing::IsRecordFileName, fs),
                        std::back_inserter(files));
    }
  } catch (const std::exception& error) {
    VLOG(1) << error.what();  // The audit names it, as it does damaged files.
  }
  pool.ForEach(std::ssize(files), [&](int64_t i) {
    try {
      preprocessing::ForEachGame(files[i], fs, [&](const StoredGame& game) {
        const std::scoped_lock lock(mutex);
        visit(game);
        return true;
      });
    } catch (const Error& error) {
      VLOG(1) << error.what();
    }
  });
}

// Takes the count of `key` out, so that it is counted once.
int64_t Take(std::unordered_map<uint64_t, int64_t>& counts, uint64_t key) {
  const auto entry = counts.extract(key);
  return entry ? entry.mapped() : 0;
}

}  // namespace

Overlap MeasureOverlap(const store::RunDirectory& run, int threads) {
  ThreadPool pool(threads);
  Overlap overlap;
  std::unordered_map<uint64_t, int64_t> held_out_families;
  std::unordered_map<uint64_t, int64_t> held_out_positions;
  VisitGames(run.holdout(), run.fs(), pool, [&](const StoredGame& game) {
    ++overlap.holdout_games;
    overlap.holdout_examples += std::ssize(game.positions);
    ++held_out_families[game.Family()];
    for (const uint64_t position : game.positions) ++held_out_positions[position];
  });

  std::unordered_set<uint64_t> seen;
  VisitGames(run.selfplay(), run.fs(), pool, [&](const StoredGame& game) {
    const bool repeats = !seen.insert(game.Contents()).second;
    ++overlap.games;
    overlap.examples += std::ssize(game.positions);
    overlap.repeated_games += repeats;
    const bool is_long = std::ssize(game.positions) > game.first.shape().board_size;
    overlap.repeated_examples += repeats && is_long ? std::ssize(game.positions) : 0;
    overlap.split_games += Take(held_out_families, game.Family());
    for (const uint64_t position : game.positions) {
      overlap.shared_examples += Take(held_out_positions, position);
    }
  });
  return overlap;
}

std::vector<Finding> Diagnose(const Overlap& overlap) {
  constexpr double kUsualRepeats = 0.05;
  std::vector<Finding> findings;
  if (overlap.repeated_examples > kUsualRepeats * overlap.examples) {
    findings.push_back(
        {.kind = "repeated_games",
         .message =
             fmt::format("{} of the {} games for training repeat others, with {:.0f}% of the "
                         "examples.",
                         overlap.repeated_games, overlap.games,
                         100.0 * overlap.repeated_examples / overlap.examples),
         .advice =
             "Import with --drop_repeats, copy no files within the run, and give workers that "
             "write elsewhere no --seed. If self-play repeats itself, give it --komi_spread or "
             "--openings, or --gumbel_temperature=1 with --mature_steps=0."});
  }
  if (overlap.split_games > 0) {
    findings.push_back(
        {.kind = "holdout_overlaps",
         .message = fmt::format("{} of the {} held-out games have a copy, a fork or a mirror image "
                                "among the games for training.",
                                overlap.split_games, overlap.holdout_games),
         .advice = "The holdout's losses flatter the model. Remove those files from data/holdout, "
                   "or validate on fresh games."});
  }
  return findings;
}

}  // namespace kifumill::status
