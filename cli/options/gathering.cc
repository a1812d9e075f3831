#include "cli/options/gathering.h"

#include "cli/options/process.h"
#include "cli/settings/inheritance.h"
#include "gather/gatherer.h"

namespace kifumill::cli {

gather::Options GatherFromFlags(const Invocation& invocation, const store::Settings& of_run) {
  // Chunks of imports alone are made again if their planes are not the run's.
  const bool may_differ = invocation.holdings && invocation.holdings->only_imports;
  gather::CheckLedger(RunDirectoryFromFlags(), may_differ ? std::nullopt : FormIn(of_run));
  return {.run = RunDirectoryFromFlags(),
          .examples_per_chunk = FLAGS_examples_per_record,
          .form = FormIn(of_run),
          .newest_models =
              invocation.Has("newest_models") ? std::optional(FLAGS_newest_models) : std::nullopt,
          .list_everything = FLAGS_strict && FLAGS_interval.empty(),
          .max_chunk_age = DurationFlag("max_chunk_age"),
          .recalls_activity = !FLAGS_listen.empty(),
          .memory_bytes = static_cast<size_t>(FLAGS_memory_mb) << 20,
          .threads = ThreadsFromFlags(),
          .seed = SeedFromFlags()};
}

gather::DiskBudget BudgetFromFlags(int64_t keep_examples) {
  return {.max_bytes = FLAGS_max_disk_mb << 20,
          .limits = {.keep_examples = keep_examples, .takes_unlearnt = FLAGS_prune_unlearnt}};
}

}  // namespace kifumill::cli
