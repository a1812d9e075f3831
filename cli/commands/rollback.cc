#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "settings/options/process.h"
#include "store/models.h"
#include "train/rollback.h"

namespace kifumill::cli {
namespace {

Job PrepareRollback(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const store::RunDirectory run = RunDirectoryFrom(settings);
  const auto number = settings.Has("to") ? std::optional(settings.to) : std::nullopt;
  const core::Checkpoint earlier(train::CheckpointNumbered(run, number));
  train::ModelOfCheckpoint(earlier);
  return [=] {
    store::RunOwner owner(run);
    const store::HistoryEntry entry = train::RollBack(owner, earlier);
    const std::string model = ModelFile(run, entry.model);
    PrintSummary(settings, {{"model", model}, {"copy_of", entry.copy_of}, {"step", entry.step}},
                 fmt::format("{} is {} again; the run goes on from step {}. It keeps its settings, "
                             "so correct any that did the harm",
                             model, entry.copy_of, entry.step));
    return 0;
  };
}

const Registration kRollbackCommand({
    .name = "rollback",
    .summary = "Make an earlier checkpoint the run's newest, and publish its model again.",
    .example = "kifumill rollback --base_dir=run --to=32",
    .flags = {{"base_dir"}, {"to"}, {"json"}},
    .prepare = PrepareRollback,
});

}  // namespace
}  // namespace kifumill::cli
