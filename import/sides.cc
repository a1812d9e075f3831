#include "import/sides.h"

#include <glog/logging.h>

#include "base/files.h"
#include "base/random.h"
#include "preprocessing/record_files.h"
#include "store/imported_games.h"
#include "store/run_directory.h"
#include "store/run_parts.h"

namespace kifumill::importer {
namespace {

std::unordered_set<uint64_t> FamiliesIn(const Path& folder) {
  FileSystem& fs = LocalFileSystem();
  std::unordered_set<uint64_t> families;
  if (!fs.Stat(folder).value_or(FileInfo{}).is_directory) return families;
  for (const DirectoryEntry& entry : fs.List(folder)) {
    if (entry.is_directory || !preprocessing::IsRecordFileName(entry.name)) continue;
    for (const store::ImportedGame& game : store::ImportedGamesIn(folder / entry.name, fs)) {
      families.insert(game.family);
    }
  }
  for (const auto& [name, games] : store::PrunedImportsIn(folder, fs)) {
    for (const store::ImportedGame& game : games) families.insert(game.family);
  }
  return families;
}

// Games of self-play may come back as their SGF.
void AddHeldOutByRun(const Path& holdout_dir, std::unordered_set<uint64_t>& families) {
  const auto place = store::PlaceOf(holdout_dir);
  if (!place) return;
  const store::RunDirectory run(place->base);
  for (const Path& file : FindFiles(run.holdout(), preprocessing::IsRecordFileName)) {
    if (FolderOf(file).filename() == holdout_dir.filename()) continue;
    try {
      preprocessing::ForEachGame(file, run.fs(), [&](const preprocessing::StoredGame& game) {
        families.insert(game.Family());
        return true;
      });
    } catch (const Error& error) {
      VLOG(1) << error.what();  // It may have been pruned since the listing.
    }
  }
}

}  // namespace

Sides::Sides(const ImportOptions& options)
    : seed_(options.seed), fraction_(options.holdout_fraction) {
  if (options.holdout_dir == options.output_dir) return;
  held_out_ = FamiliesIn(options.holdout_dir);
  AddHeldOutByRun(options.holdout_dir, held_out_);
  if (fraction_ > 0) for_training_ = FamiliesIn(options.output_dir);
}

bool Sides::IsHeldOut(uint64_t family) const {
  if (for_training_.contains(family)) return false;
  return held_out_.contains(family) || Random(seed_, family).Chance(fraction_);
}

}  // namespace kifumill::importer
