#include "import/sides.h"

#include "base/files.h"
#include "base/random.h"
#include "preprocessing/record_files.h"
#include "store/imported_games.h"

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

}  // namespace

Sides::Sides(const ImportOptions& options)
    : seed_(options.seed), fraction_(options.holdout_fraction) {
  if (options.holdout_dir == options.output_dir) return;
  held_out_ = FamiliesIn(options.holdout_dir);
  if (fraction_ > 0) for_training_ = FamiliesIn(options.output_dir);
}

bool Sides::IsHeldOut(uint64_t family) const {
  if (for_training_.contains(family)) return false;
  return held_out_.contains(family) || Random(seed_, family).Chance(fraction_);
}

}  // namespace kifumill::importer
