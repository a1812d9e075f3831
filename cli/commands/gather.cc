#include <nlohmann/json.hpp>

#include "cli/listen_flag.h"
#include "cli/settings/saved_settings.h"
#include "cli/shared_flags.h"
#include "cli/signals.h"
#include "gather/daemon.h"
#include "status/dashboard.h"

DEFINE_int64(examples_per_record, 10'000, "The examples in a full chunk.");
DEFINE_string(interval, "", "Keep running, and make a pass this often, such as 30s.");
DEFINE_string(max_chunk_age, "10m", "With --interval, how long examples wait for a chunk to fill.");
DEFINE_int64(memory_mb, 1024, "Memory for shuffling; beyond it, examples spill to disk.");
DEFINE_int32(newest_models, 50, "Leave out the games of all but this many models.");

namespace kifumill::cli {
namespace {

gather::Options GatherOptionsFromFlags() {
  return {.run = RunDirectoryFromFlags(),
          .examples_per_chunk = FLAGS_examples_per_record,
          .newest_models = FLAGS_newest_models,
          .max_chunk_age = DurationFlag("max_chunk_age", FLAGS_max_chunk_age),
          .memory_bytes = static_cast<size_t>(FLAGS_memory_mb) << 20,
          .threads = ThreadsFromFlags(),
          .seed = SeedFromFlags()};
}

// Empty for a single pass.
std::optional<Seconds> GatherIntervalFromFlags() {
  if (FLAGS_interval.empty()) return std::nullopt;
  const Seconds interval = DurationFlag("interval", FLAGS_interval);
  if (interval < Seconds(0.001)) throw UsageError("--interval must be at least 1ms");
  return interval;
}

int RunGather(const Invocation& invocation) {
  const gather::Options options = GatherOptionsFromFlags();
  const std::optional<Seconds> interval = GatherIntervalFromFlags();
  const std::string address = ListenAddressFromFlags();
  // A daemon may well start before the run does, but for one pass this is a misspelt path.
  if (!interval && !LocalFileSystem().Stat(options.run.base())) {
    throw Error(options.run.base(), "no such run directory");
  }

  const StopOnSignal signals;
  gather::Gatherer gatherer(options);
  SaveSettings(invocation, options.run);
  std::optional<monitor::Monitor> monitor;
  if (!address.empty()) {
    monitor.emplace(address,
                    gather::Dashboard(gatherer, {.layout = go::ParseLayout(FLAGS_input_layout)}));
  }
  const gather::Summary summary = interval ? gather::RunDaemon(gatherer, *interval, signals.token())
                                           : gatherer.Flush(signals.token());

  std::string text = gather::Describe(summary);
  if (summary.chunks > 0) text += fmt::format("\nchunks are in {}", options.run.chunks().string());
  PrintSummary({{"files", summary.files},
                {"examples", summary.examples},
                {"chunks", summary.chunks},
                {"skipped", summary.skipped.size()},
                {"left_out", summary.left_out},
                {"held_examples", summary.held_examples},
                {"seconds", summary.seconds}},
               text);
  if (summary.stopped) Fail("stopped early; nothing is lost, and the next pass takes the rest");
  if (FLAGS_strict && !summary.skipped.empty()) return 1;
  // Files that an earlier pass skipped are nothing new, so they alone do not fail this one.
  return interval ? 0 : BatchStatus(summary.files, summary.newly_skipped);
}

const Registration kGather({
    .name = "gather",
    .summary = "Shuffle new games into training chunks, once or as a daemon.",
    .example = "kifumill gather --base_dir=run --interval=30s --listen=8080",
    .flags = {{"base_dir"},
              {"examples_per_record", 1, 1e9},
              {"newest_models", 1, 1e9},
              {"interval"},
              {"max_chunk_age"},
              {"listen"},
              {.name = "input_layout",
               .choices = InputLayoutFlag().choices,
               .help = "The order of the records' planes, for the boards on the status page."},
              {"memory_mb", 1, 1 << 24},
              ThreadsFlag(),
              {"seed"},
              {"strict"},
              {"json"}},
    .run = RunGather,
});

}  // namespace
}  // namespace kifumill::cli
