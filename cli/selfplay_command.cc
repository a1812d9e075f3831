#include <nlohmann/json.hpp>

#include "cli/listen_flag.h"
#include "cli/selfplay_flags.h"
#include "cli/settings.h"
#include "cli/signals.h"
#include "selfplay/worker.h"

DEFINE_bool(run_forever, false, "Play until stopped, whatever --num_games says.");

namespace kifumill::cli {
namespace {

int RunSelfplay(const Invocation& invocation) {
  const StopOnSignal signals;
  const std::string address = ListenAddressFromFlags();
  const selfplay::Options options = SelfplayFromFlags(invocation);
  if (options.max_games_per_model > 0 && is_regular_file(options.model)) {
    throw UsageError("--max_games_per_model waits for a newer model, so --model must be a folder");
  }
  selfplay::Worker worker(options);
  // With --output_dir alone, the present folder is no run directory.
  if (invocation.Has("base_dir") || FLAGS_output_dir.empty())
    SaveSettings(invocation, RunDirectoryFromFlags());
  std::optional<monitor::Monitor> monitor;
  if (!address.empty())
    monitor.emplace(address,
                    monitor::Subject{"selfplay", [&] { return MetricsOf(worker.totals()); }});

  worker.Play({.games_begun = FLAGS_run_forever ? selfplay::Target::kNoLimit : FLAGS_num_games},
              signals.token());

  const selfplay::Totals totals = worker.totals();
  PrintSummary({{"games", totals.games},
                {"examples", totals.examples},
                {"holdout_games", totals.holdout_games},
                {"evaluations", totals.evaluations},
                {"seconds", totals.seconds},
                {"kernel", totals.kernel},
                {"model", totals.model},
                {"moves", totals.moves},
                {"cache_hits", totals.cache_hits},
                {"resignations", totals.resignations},
                {"checked_resignations", totals.checked_resignations},
                {"wrong_resignations", totals.wrong_resignations},
                {"resign_threshold", totals.resign_threshold},
                {"search_seconds", totals.search_seconds},
                {"network_seconds", totals.network_seconds},
                {"output_seconds", totals.output_seconds}},
               FormatReport(totals));
  return 0;
}

const Registration kSelfplayCommand({
    .name = "selfplay",
    .summary = "Play games against itself, and save them as records and SGF.",
    .example = "kifumill selfplay --base_dir=run --run_forever",
    .flags = Join(
        {{{"base_dir"}, {"model"}, {"num_games", 1}, {"run_forever"}},
         SelfplayFlags(),
         {{"output_dir"}, {"holdout_dir"}, {"sgf_dir"}, {"max_games_per_model", 0}, {"abort_file"}},
         InferenceFlags(),
         {ThreadsFlag(),
          {"seed"},
          {"listen"},
          {.name = "verbose", .min = 0, .max = 2, .bare_value = "1"},
          {"json"}}}),
    .run = RunSelfplay,
});

}  // namespace
}  // namespace kifumill::cli
