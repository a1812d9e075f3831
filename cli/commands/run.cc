#include <cstdio>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/listen.h"
#include "cli/ownership.h"
#include "cli/signals.h"
#include "loop/loop.h"
#include "remote/home/last_use.h"
#include "settings/options/gathering.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"
#include "settings/options/remote.h"
#include "status/dashboard.h"
#include "store/disk_space.h"

namespace kifumill::cli {
namespace {

monitor::Subject DashboardOf(const loop::Loop& loop, const remote::Home* home,
                             const status::Examiner& examiner) {
  const auto selfplay_metrics = [&loop] {
    monitor::Metrics metrics = MetricsOf(loop.selfplay_totals());
    for (monitor::Metric& metric : metrics) metric.name = "selfplay_" + metric.name;
    return metrics;
  };
  return status::Dashboard(loop.gatherer(), {.role = "run",
                                             .layout = loop.architecture().layout,
                                             .more_metrics = selfplay_metrics,
                                             .home = home,
                                             .examiner = &examiner});
}

int RunLoop(const Settings& settings, const loop::Options& options,
            const std::optional<remote::HomeOptions>& admitting, store::RunOwner& owner,
            const std::stop_token& stop) {
  loop::Loop loop(options, owner);
  CompareWithLastUse(owner.run(), admitting);
  const auto home = admitting ? std::make_unique<remote::Home>(*admitting) : nullptr;
  if (home) home->Start();
  const status::Examiner examiner(owner.run());
  auto monitor = Listen(settings, DashboardOf(loop, home.get(), examiner), home.get());
  std::FILE* lines = settings.json ? stderr : stdout;
  const loop::Summary summary = loop.Run(
      [&](const store::HistoryEntry& entry) {
        fmt::print(lines, "{}\n", Describe(entry));
        std::fflush(lines);
      },
      stop);
  if (home) {
    // Once no more games can come, those that have are gathered.
    monitor.reset();
    home->Finish([&] { loop.GatherRest(); });
  }
  PrintSummary(
      settings,
      {{"model", summary.model.string()},
       {"generations", summary.generations},
       {"games", summary.games},
       {"evaluations", summary.evaluations},
       {"seconds", summary.seconds}},
      fmt::format("{} from {} in {}; the newest model is {}",
                  Counted(summary.generations, "generation"), Counted(summary.games, "game"),
                  FormatDuration(summary.seconds), summary.model.string()));
  return 0;
}

Job PrepareRun(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  CheckListenFlag(settings);
  if (settings.holdout_pct > 0.9) throw UsageError("--holdout_pct leaves too little to train on");
  const auto duration =
      settings.duration.empty() ? std::nullopt : std::optional(DurationFrom(settings, "duration"));
  const RunPlan plan = PlanRun(invocation);
  loop::Options options = {.trainer = plan.trainer,
                           .selfplay = SelfplayFrom(settings),
                           .gather = GatherFrom(invocation, plan.manifest),
                           .rating = RatingFrom(settings),
                           .duration = duration,
                           .max_games = settings.num_games,
                           .max_disk_bytes = settings.max_disk_mb << 20};
  // That flag is for workers elsewhere. Our own play is what the trainer waits for.
  options.selfplay.max_games_per_model = 0;
  return [&invocation, &settings, plan, options, admitting = HomeFrom(invocation)] {
    const StopOnSignal signals;
    // If both are at work, it is the trainer that the user knows of.
    store::CheckNoOwner(options.gather.run);
    gather::CheckNoGatherer(options.gather.run);
    settings::CheckBucket(admitting, signals.token());
    BudgetFrom(settings, settings.min_window).MakeRoom(options.gather.run);
    if (settings.max_disk_mb == 0)
      store::CheckRoom(options.gather.run.base(), options.gather.run.fs());
    return AsOwner(invocation, plan, signals.token(), [&](store::RunOwner& owner) {
      return RunLoop(settings, options, admitting, owner, signals.token());
    });
  };
}

const Registration kRunCommand({
    .name = "run",
    .summary = "Learn from nothing on one machine: self-play, gather, train and publish.",
    .example = "kifumill run --base_dir=run --duration=30m --listen=8080",
    .flags = Join(
        {{{"base_dir"},
          {"duration"},
          {.name = "num_games",
           .min = 0,
           .default_value = "0",
           .help = "Stop after about this many games; 0 is no limit."},
          {"checkpoint"},
          {"from_model"},
          {"max_loss_ratio"}},
         FlagsOf({Group::kServing}),
         settings::HomeFlags(),
         StoredFlags(),
         {{.name = "train_ratio", .min = 0.01, .help = "Training samples for each new example."},
          {.name = "precision", .choices = {"auto", "fp32", "int8", "bf16"}},
          {"kernel"},
          {"cache_size_mb"},
          {"partitions"},
          {"worker_id"},
          {"threads"},
          {"seed"},
          {"json"}}}),
    .common_flags = {"base_dir", "duration", "threads", "listen", "recipe", "board_size", "boards",
                     "komi", "rules", "from_model", "max_disk_mb", "seed"},
    .recipe = "strong",
    .owns_run = true,
    .fits_cores = true,
    .prepare = PrepareRun,
});

}  // namespace
}  // namespace kifumill::cli
