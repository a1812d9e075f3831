#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/listen_flag.h"
#include "cli/selfplay_flags.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "cli/slurm.h"
#include "selfplay/worker.h"

DEFINE_bool(run_forever, false, "Play until stopped, whatever --num_games says.");
DEFINE_bool(wait_for_model, false, "Wait for the first model to appear, instead of failing.");

namespace kifumill::cli {
namespace {

// A scheduler may start workers before the trainer that writes their first model.
bool AwaitFirstModel(const selfplay::Options& options, const std::stop_token& stop) {
  const auto ready = [&] {
    return is_regular_file(options.model) || !net::ListModels(options.model).empty();
  };
  LOG_IF(INFO, !ready()) << "Waiting for a model in " << options.model.string();
  while (!ready()) {
    if (exists(options.abort_file) || !SleepFor(options.model_poll_interval, stop)) return false;
  }
  return true;
}

int ReportSelfplay(const selfplay::Totals& totals) {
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

int RunSelfplay(const Invocation& invocation) {
  const StopOnSignal signals;
  const std::string address = ListenAddressFromFlags();
  selfplay::Options options = SelfplayFromFlags(invocation);
  if (!invocation.Has("worker_id")) options.worker_id = SlurmTaskId().value_or(options.worker_id);
  if (options.max_games_per_model > 0 && is_regular_file(options.model)) {
    throw UsageError("--max_games_per_model waits for a newer model, so --model must be a folder");
  }
  if (FLAGS_wait_for_model && !AwaitFirstModel(options, signals.token())) return ReportSelfplay({});
  LOG(INFO) << "Worker " << options.worker_id << ", threads: " << options.threads;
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

  return ReportSelfplay(worker.totals());
}

const Registration kSelfplayCommand({
    .name = "selfplay",
    .summary = "Play games against itself, and save them as records and SGF.",
    .example = "kifumill selfplay --base_dir=run --run_forever",
    .flags = Join(
        {{{"base_dir"}, {"model"}, {"num_games", 1}, {"run_forever"}, {"wait_for_model"}},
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
