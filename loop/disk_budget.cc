#include "loop/disk_budget.h"

#include <limits>

#include <glog/logging.h>

#include "base/files.h"
#include "store/history.h"
#include "store/models.h"

namespace kifumill::loop {
namespace {

int64_t BytesUnder(const Path& folder) {
  int64_t bytes = 0;
  for (const Path& file : FindFiles(folder, [](std::string_view) { return true; })) {
    bytes += static_cast<int64_t>(LocalFileSystem().Stat(file).value_or(FileInfo()).size);
  }
  return bytes;
}

}  // namespace

void KeepToBudget(gather::Gatherer& gatherer, int64_t max_bytes, int64_t keep_examples) {
  const RunDirectory& run = gatherer.options().run;
  const int64_t total = BytesUnder(run.base() / "data") + BytesUnder(run.sgf()) +
                        BytesUnder(run.models()) + BytesUnder(run.checkpoints());
  if (total <= max_bytes) return;

  // A model's other files are about in proportion to its games and chunks, which gather measures.
  const int64_t gathered = gatherer.Prune({std::numeric_limits<int64_t>::max(), 0}).remaining_bytes;
  const double kept_share = static_cast<double>(max_bytes) / static_cast<double>(total);
  const gather::PruneSummary pruned =
      gatherer.Prune({static_cast<int64_t>(gathered * kept_share), keep_examples});

  const std::vector<Path> models = net::ListModels(run.models());
  const auto rated = train::LastRating(run.history());
  for (const std::string& model : pruned.models) {
    std::filesystem::remove_all(run.sgf() / model);
    std::filesystem::remove_all(run.holdout() / model);
    const Path file = run.models() / (model + std::string(kModelExtension));
    const bool needed = models.empty() || file == models.front() || file == models.back() ||
                        (rated && rated->first == model);
    if (!needed) LocalFileSystem().Remove(file);
    VLOG(1) << "Pruned " << model;
  }
}

}  // namespace kifumill::loop
