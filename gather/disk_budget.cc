#include "gather/disk_budget.h"

#include <glog/logging.h>

#include "base/files.h"
#include "store/history.h"
#include "store/models.h"

namespace kifumill::gather {
namespace {

int64_t BytesOf(const store::RunDirectory& run) {
  int64_t bytes = 0;
  for (const Path& folder :
       {run.selfplay(), run.holdout(), run.chunks(), run.sgf(), run.models(), run.checkpoints()}) {
    for (const Path& file : FindFiles(folder, [](std::string_view) { return true; }, run.fs())) {
      bytes += static_cast<int64_t>(run.fs().Stat(file).value_or(FileInfo()).size);
    }
  }
  return bytes;
}

void PruneTo(int64_t max_bytes, int64_t keep_examples, Gatherer& gatherer) {
  const store::RunDirectory& run = gatherer.run();
  const int64_t total = BytesOf(run);
  if (total <= max_bytes) return;
  // A model's other files are about in proportion to its games and chunks, which gather measures.
  const int64_t gathered = gatherer.Prune({std::numeric_limits<int64_t>::max(), 0}).remaining_bytes;
  const double kept_share = static_cast<double>(max_bytes) / static_cast<double>(total);
  const PruneSummary pruned =
      gatherer.Prune({static_cast<int64_t>(gathered * kept_share), keep_examples});

  const std::vector<Path> models = store::ListModels(run.models(), run.fs());
  std::string last_rated;
  for (const store::PastModel& past : store::PastModels(ReadHistory(run))) {
    if (past.elo) last_rated = past.name;
  }
  for (const std::string& model : pruned.models) {
    RemoveAll(run.sgf() / model, run.fs());
    RemoveAll(run.holdout() / model, run.fs());
    const Path file = ModelFile(run, model);
    const bool needed =
        models.empty() || file == models.front() || file == models.back() || model == last_rated;
    if (!needed) run.fs().Remove(file);
    VLOG(1) << "Pruned " << model;
  }
}

}  // namespace

void DiskBudget::Keep(Gatherer& gatherer) {
  constexpr double kNegligibleSeconds = 0.05;
  if (max_bytes == 0) return;
  if (seconds_to_keep > kNegligibleSeconds && since_kept.seconds() < 20 * seconds_to_keep) return;
  since_kept.Lap();
  PruneTo(max_bytes, keep_examples, gatherer);
  seconds_to_keep = since_kept.Lap();
}

}  // namespace kifumill::gather
