#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/options/gathering.h"
#include "cli/options/process.h"
#include "cli/options/remote.h"
#include "cli/settings/inheritance.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "gather/daemon.h"
#include "gather/disk_budget.h"
#include "remote/home/last_use.h"
#include "status/dashboard.h"
#include "store/disk_space.h"

namespace kifumill::cli {
namespace {

bool HasRun(const store::RunDirectory& run) {
  return std::ranges::any_of(std::array{run.manifest(), run.models(), run.selfplay(), run.chunks()},
                             [&](const Path& part) { return run.fs().Stat(part).has_value(); });
}

int ReportGathering(const gather::Summary& summary, const store::RunDirectory& run,
                    const remote::Home* home) {
  const int64_t refused = home ? home->refused() : 0;
  std::string text = gather::Describe(summary);
  if (refused > 0) text += fmt::format("; refused {} of the workers' files", refused);
  if (summary.chunks > 0) text += fmt::format("\nchunks are in {}", run.chunks().string());
  PrintSummary({{"files", summary.files},
                {"examples", summary.examples},
                {"chunks", summary.chunks},
                {"skipped", summary.skipped.size()},
                {"left_out", summary.left_out},
                {"held_examples", summary.held_examples},
                {"refused", refused},
                {"seconds", summary.seconds}},
               text);
  if (summary.stopped) Fail("stopped early; nothing is lost, and the next pass takes the rest");
  if (FLAGS_strict && (!summary.skipped.empty() || summary.left_out_unasked + refused > 0))
    return 1;
  // Files that an earlier pass skipped are nothing new, so they alone do not fail this one.
  const int64_t skipped = std::min(summary.newly_skipped, std::ssize(summary.skipped));
  return BatchStatus(summary.examples + summary.held_examples, skipped + refused);
}

int RunGather(Invocation& invocation, const gather::Options& options,
              const std::optional<remote::HomeOptions>& admitting) {
  const StopOnSignal signals;
  CheckCanListen();
  CheckBucket(admitting, signals.token());
  gather::CheckNoGatherer(options.run);
  gather::DiskBudget budget = BudgetFromFlags(FLAGS_window);
  budget.MakeRoom(options.run);
  gather::Gatherer gatherer(options);
  if (store::RoomOnDisk(options.run.base(), options.run.fs()) == 0) budget.Keep(gatherer);
  SaveSettings(invocation, options.run);
  CompareWithLastUse(options.run, admitting);
  const auto home = admitting ? std::make_unique<remote::Home>(*admitting) : nullptr;
  if (home && !FLAGS_interval.empty()) home->Start();
  std::optional<status::Examiner> examiner;
  if (!FLAGS_interval.empty()) examiner.emplace(options.run);
  const auto monitor =
      Listen(status::Dashboard(gatherer, {.layout = go::ParseLayout(FLAGS_input_layout),
                                          .home = home.get(),
                                          .examiner = examiner ? &*examiner : nullptr}),
             home.get());
  if (FLAGS_interval.empty()) {
    if (home) home->Collect(signals.token());
    const gather::Summary summary = gatherer.Flush(signals.token());
    if (home) home->PutChunks(signals.token());
    budget.Keep(gatherer);
    return ReportGathering(summary, options.run, home.get());
  }

  // A daemon may start before the run has a manifest, and outlive many changes to it.
  int64_t manifest_micros = -1;
  const auto before_pass = [&] {
    const int64_t micros =
        options.run.fs().Stat(options.run.manifest()).value_or(FileInfo{}).modified_micros;
    if (std::exchange(manifest_micros, micros) != micros) {
      try {
        Inherit(invocation);
        gatherer.Retune(GatherFromFlags(invocation, invocation.stored));
        budget = BudgetFromFlags(FLAGS_window);
      } catch (const Error& error) {
        LOG(WARNING) << "Keeping the present settings: " << error.what();
      }
    }
    budget.Keep(gatherer);  // Before the pass, since a full disk may be what fails it.
  };
  const gather::Summary summary =
      RunDaemon(gatherer, DurationFlag("interval"), before_pass, signals.token());
  if (home) home->Finish([] {});
  return ReportGathering(summary, options.run, home.get());
}

Job PrepareGather(Invocation& invocation) {
  CheckListenFlag();
  const gather::Options options = GatherFromFlags(invocation, invocation.stored);
  const std::optional<remote::HomeOptions> admitting = HomeFromFlags(invocation);
  if (!FLAGS_token_file.empty() && FLAGS_interval.empty()) {
    if (invocation.Has("interval")) throw UsageError("--token_file needs an --interval");
    PutFlag("interval", "2s");  // No worker could join one pass.
  }
  if (!FLAGS_interval.empty() && DurationFlag("interval") < Seconds(0.001)) {
    throw UsageError("--interval must be at least 1ms");
  }
  // A daemon may well start before its run does, if it is told where. Otherwise the folder is a
  // slip.
  const bool may_wait = !FLAGS_interval.empty() && invocation.Has("base_dir");
  if (!may_wait && !HasRun(options.run)) {
    throw Error(absolute(options.run.base()).lexically_normal(),
                "no such run directory: there is no manifest.json, models or data/selfplay here");
  }
  return [&invocation, options, admitting] { return RunGather(invocation, options, admitting); };
}

const Registration kGatherCommand({
    .name = "gather",
    .summary = "Shuffle new games into training chunks, once or as a daemon.",
    .example = "kifumill gather --base_dir=run --interval=2s --listen=8080",
    .flags = Join(
        {{{"base_dir"}, {"interval"}, {"newest_models"}, {"prune_unlearnt"}},
         FlagsOf({Group::kServing, Group::kRecipe, Group::kGather}),
         HomeFlags(),
         {{.name = "window", .help = "How many of the newest examples pruning spares."},
          {.name = "input_layout",
           .own = true,
           .help = "The order of the planes, for the status page, where records do not show it."},
          {"memory_mb"},
          {"threads"},
          {"seed"},
          {.name = "strict",
           .help =
               "Exit with status 1 if any game is skipped, or left out without --newest_models."},
          {"json"}}}),
    .prepare = PrepareGather,
});

}  // namespace
}  // namespace kifumill::cli
