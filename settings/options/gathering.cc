#include "settings/options/gathering.h"

#include "gather/gatherer.h"
#include "settings/options/process.h"

namespace kifumill::settings {

gather::Options GatherFrom(const Invocation& invocation, const store::Settings& of_run) {
  const Settings& settings = invocation.settings;
  // Chunks of imports alone are made again if their planes are not the run's.
  const bool may_differ = invocation.facts.only_imports();
  gather::CheckLedger(RunDirectoryFrom(settings), may_differ ? std::nullopt : FormIn(of_run));
  return {.run = RunDirectoryFrom(settings),
          .examples_per_chunk = settings.examples_per_record,
          .form = FormIn(of_run),
          .newest_models =
              settings.Has("newest_models") ? std::optional(settings.newest_models) : std::nullopt,
          .list_everything = settings.strict && settings.interval.empty(),
          .max_chunk_age = DurationFrom(settings, "max_chunk_age"),
          .recalls_activity = !settings.listen.empty(),
          .memory_bytes = static_cast<size_t>(settings.memory_mb) << 20,
          .threads = ThreadsFrom(settings),
          .seed = SeedFrom(settings)};
}

gather::DiskBudget BudgetFrom(const Settings& settings, int64_t keep_examples) {
  return {.max_bytes = settings.max_disk_mb << 20,
          .limits = {.keep_examples = keep_examples, .takes_unlearnt = settings.prune_unlearnt}};
}

}  // namespace kifumill::settings
