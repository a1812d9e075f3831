#include "status/symptoms.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <glog/logging.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "preprocessing/record_files.h"
#include "preprocessing/stored_games.h"
#include "store/chunks.h"
#include "store/disk_space.h"
#include "store/games.h"
#include "store/model_names.h"
#include "store/models.h"

namespace kifumill::status {
namespace {

constexpr int64_t kGamesToRead = 300;
constexpr size_t kModelsToMeasure = 10;

std::optional<double> SecondsSinceWritten(std::span<const Path> files, FileSystem& fs) {
  std::optional<double> least;
  for (const Path& file : files) {
    const auto info = fs.Stat(file);
    if (!info) continue;
    const double age = static_cast<double>(UnixMicros() - info->modified_micros) / 1e6;
    least = std::min(least.value_or(age), age);
  }
  return least;
}

void ReadNewestGames(const store::RunDirectory& run, Symptoms& symptoms) {
  std::vector<Path> files = store::NewestGames(run.selfplay(), kGamesToRead, run.fs());
  std::erase_if(
      files, [](const Path& file) { return FolderOf(file).filename() == store::kImportedModel; });
  files.resize(std::min<size_t>(files.size(), kGamesToRead));
  symptoms.workers_idle = SecondsSinceWritten(files, run.fs());

  const auto count = [&](const preprocessing::StoredGame& game) {
    const auto& from = game.first.provenance;
    if (from && from->ending == "imported") return false;
    const int64_t before = from ? from->moves_before.value_or(0) : 0;
    const int64_t moves = std::ssize(game.positions) + std::clamp<int64_t>(before, 0, 1 << 20);
    symptoms.black_wins += game.first.outcome > 0;
    symptoms.white_wins += game.first.outcome < 0;
    symptoms.short_games += moves <= game.first.shape().board_size;
    symptoms.moves += moves;
    return ++symptoms.games < kGamesToRead;
  };
  for (const Path& file : files) {
    try {
      if (symptoms.games < kGamesToRead) preprocessing::ForEachGame(file, run.fs(), count);
    } catch (const Error& error) {
      VLOG(1) << error.what();
    }
  }
}

// A model's games are played while the next one is made.
std::optional<double> BytesPerSecond(const store::RunDirectory& run,
                                     std::span<const store::PastModel> models) {
  constexpr double kLeastSeconds = 1;
  if (models.size() < 2) return std::nullopt;
  size_t first = models.size() - std::min(models.size(), kModelsToMeasure + 1);
  const auto seconds = [&] {
    return models.back().training_seconds - models[first].training_seconds;
  };
  while (first > 0 && seconds() < kLeastSeconds) --first;
  if (seconds() < kLeastSeconds) return std::nullopt;

  int64_t bytes = 0;
  std::set<std::string> names;
  for (const store::PastModel& model : models.subspan(first, models.size() - 1 - first)) {
    names.insert(model.name);
    for (const Path& path : {run.selfplay() / model.name, run.holdout() / model.name,
                             run.sgf() / model.name, ModelFile(run, model.name)}) {
      bytes += store::BytesAt(path, run.fs());
    }
  }
  for (const store::Chunk& chunk : ListChunks(run)) {
    if (names.contains(chunk.model)) bytes += store::BytesAt(chunk.path, run.fs());
  }
  return bytes > 0 ? std::optional(static_cast<double>(bytes) / seconds()) : std::nullopt;
}

}  // namespace

Symptoms ReadSymptoms(const store::RunDirectory& run) {
  FileSystem& fs = run.fs();
  Symptoms symptoms = {.settings = ReadManifest(run).value_or(store::Settings()),
                       .models = store::PastModels(ReadHistory(run)),
                       .has_trainer = fs.IsLocked(run.trainer_lock()),
                       .has_gather = fs.IsLocked(run.gather_lock()),
                       .room_on_disk = store::RoomOnDisk(run.base(), fs)};
  symptoms.ratings = Lineage(FitRatings(symptoms.models));
  symptoms.bytes_per_second = BytesPerSecond(run, symptoms.models);
  const auto budget = symptoms.settings.find("max_disk_mb");
  if (budget != symptoms.settings.end() &&
      ParseNumber<int64_t>(budget->second) > symptoms.room_on_disk >> 20) {
    symptoms.bytes_of_run = BytesOfRun(run);
  }
  ReadNewestGames(run, symptoms);

  std::vector<Path> of_trainer = FindFiles(run.events(), [](std::string_view) { return true; }, fs);
  of_trainer.insert(of_trainer.end(), {run.history(), run.checkpoints()});
  symptoms.trainer_idle = SecondsSinceWritten(of_trainer, fs);
  symptoms.gather_idle = SecondsSinceWritten(std::array{run.gathered_list()}, fs);
  return symptoms;
}

}  // namespace kifumill::status
