#include <cstdio>

#include <nlohmann/json.hpp>

#include "cli/listen_flag.h"
#include "cli/selfplay_flags.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "cli/train_flags.h"
#include "loop/loop.h"

DEFINE_string(duration, "", "Stop after this long, such as 30m. Without it, run until stopped.");
DEFINE_int64(rating_games, 40, "Games in each rating or gating match.");
DEFINE_double(rating_share, 0.05, "The work that rating takes, as a fraction of self-play's.");
DEFINE_double(gate, 0,
              "Publish a model only if it scores this much against the last, such as 0.55.");
DEFINE_int64(max_disk_mb, 0,
             "Prune the oldest games and models to stay near this size; 0 keeps all.");

namespace kifumill::cli {
namespace {

loop::Options LoopFromFlags(const Invocation& invocation) {
  if (FLAGS_holdout_pct > 0.9) throw UsageError("--holdout_pct leaves too little to train on");
  return {.trainer = TrainerFromFlags(invocation),
          .selfplay = SelfplayFromFlags(invocation),
          .gather = {.run = RunDirectoryFromFlags(),
                     .threads = ThreadsFromFlags(),
                     .seed = SeedFromFlags()},
          .rating = {FLAGS_rating_games, FLAGS_rating_share, FLAGS_gate},
          .duration = FLAGS_duration.empty()
                          ? std::nullopt
                          : std::optional(DurationFlag("duration", FLAGS_duration)),
          .max_games = FLAGS_num_games,
          .max_disk_bytes = FLAGS_max_disk_mb << 20};
}

int RunLoop(const Invocation& invocation) {
  const StopOnSignal signals;
  const std::string address = ListenAddressFromFlags();
  const loop::Options options = LoopFromFlags(invocation);
  loop::Loop loop(options);
  CheckNetworkFlags(invocation, loop.architecture(), options.trainer.growth.max_blocks);
  SaveSettings(invocation, RunDirectoryFromFlags());
  std::optional<monitor::Monitor> monitor;
  if (!address.empty()) monitor.emplace(address, loop.Dashboard());

  std::FILE* lines = FLAGS_json ? stderr : stdout;
  const loop::Summary summary = loop.Run(
      [&](const train::HistoryEntry& entry) {
        fmt::print(lines, "{}\n", Describe(entry));
        std::fflush(lines);
      },
      signals.token());
  PrintSummary(
      {{"model", summary.model.string()},
       {"generations", summary.generations},
       {"games", summary.games},
       {"evaluations", summary.evaluations},
       {"seconds", summary.seconds}},
      fmt::format("{} generations from {} games in {}; the newest model is {}", summary.generations,
                  summary.games, FormatDuration(summary.seconds), summary.model.string()));
  return 0;
}

const Registration kRunCommand({
    .name = "run",
    .summary = "Learn from nothing on one machine: self-play, gather, train and publish.",
    .example = "kifumill run --base_dir=run --duration=30m --listen=8080",
    .flags = WithDefaults(
        Join({{{"base_dir"},
               {"duration"},
               {.name = "num_games",
                .min = 0,
                .help = "Stop after about this many games; 0 is no limit."},
               {"listen"},
               {"rating_games", 2, 1e6},
               {"rating_share", 0, 1},
               {"gate", 0, 1},
               {"max_disk_mb", 0, 1e12},
               {"train_ratio", 0.01, 1e6}},
              SelfplayFlags(),
              TrainerFlags(),
              {{.name = "precision", .choices = {"auto", "fp32", "int8", "bf16"}},
               KernelFlag(),
               ThreadsFlag(),
               {"seed"},
               {"json"}}}),
        // Minigo's settings are made for a cluster. These are configs/fast-9x9.flags, and
        // docs/recipe.md says what each is worth.
        {{"num_games", "0"},          {"input_features", "tactics"}, {"network", "pooling"},
         {"value_head", "mover"},     {"trunk_layers", "2"},         {"grow_to", "6"},
         {"search", "gumbel"},        {"num_readouts", "16"},        {"gumbel_moves", "8"},
         {"resign_threshold", "0.9"}, {"end_settled_games", "true"}, {"record_ownership", "true"},
         {"td_lambda", "0.97"},       {"optimizer", "muon"},         {"learning_rate", "0.02"},
         {"decay_steps", "4000"},     {"weight_decay", "0.03"},      {"l2_strength", "0"},
         {"batch_size", "64"},        {"average_steps", "1000"},     {"train_ratio", "2"},
         {"min_window", "3000"},      {"steps_per_model", "50"},     {"model_spacing", "0.01"},
         {"games_per_file", "20"},    {"holdout_pct", "0.02"},       {"sgf_pct", "0.02"},
         {"rating_share", "0.02"}}),
    .run = RunLoop,
});

}  // namespace
}  // namespace kifumill::cli
