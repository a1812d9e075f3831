#include "loop/loop.h"

#include <utility>

#include "gather/dashboard.h"
#include "loop/disk_budget.h"

namespace kifumill::loop {
namespace {

// A resumed run must not play its last games again, however it was seeded.
selfplay::Options WorkerOptions(const Options& options, const train::Trainer& trainer) {
  selfplay::Options worker = options.selfplay;
  worker.model = options.trainer.run.models();
  worker.announce_models = false;
  const bool resumed = !LocalFileSystem().List(options.trainer.run.selfplay()).empty();
  if (resumed) worker.seed = Random(worker.seed, trainer.examples_seen()).Next();
  return worker;
}

arena::MatchOptions RatingMatch(const Options& options, const net::Architecture& architecture) {
  // Enough to show what a network knows, and cheap enough to do often.
  constexpr int kMaxReadouts = 16;
  const selfplay::GameOptions& game = options.selfplay.game;
  return {.bot = {game.search.algorithm, std::min(game.search.readouts, kMaxReadouts),
                  game.resign_threshold},
          .board_size = architecture.input.board_size,
          .komi = game.komi,
          .threads = options.selfplay.threads,
          .seed = options.selfplay.seed};
}

// Takes in what an earlier run left ungathered.
const train::Trainer& CatchUp(train::Trainer& trainer, gather::Gatherer& gatherer) {
  gatherer.Flush();
  trainer.Refresh();
  return trainer;
}

}  // namespace

Loop::Loop(const Options& options)
    : options_(options),
      trainer_(options.trainer),
      gatherer_(options.gather),
      worker_(WorkerOptions(options, CatchUp(trainer_, gatherer_))),
      rater_(options.trainer.run, options.rating, RatingMatch(options, trainer_.architecture()),
             options.selfplay.inference) {}

Summary Loop::Run(const std::function<void(const train::HistoryEntry&)>& report,
                  const std::stop_token& stop) {
  std::stop_source end;
  const std::stop_callback pass_on(stop, [&] { end.request_stop(); });
  const std::jthread alarm([&](const std::stop_token& cancelled) {
    if (options_.duration && SleepFor(*options_.duration - Seconds(clock_.seconds()), cancelled))
      end.request_stop();
  });

  Summary summary;
  while (!end.stop_requested() && !OutOfGames()) {
    const int64_t steps = CollectExamples(end.get_token());
    if (steps == 0 || end.stop_requested()) break;
    trainer_.Train(steps, end.get_token());

    const selfplay::Totals played = worker_.totals();
    train::Candidate candidate = trainer_.Checkpoint();
    candidate.entry.games = played.games - std::exchange(summary.games, played.games);
    rater_.Judge(candidate, played.evaluations, end.get_token());
    trainer_.Publish(candidate);
    report(candidate.entry);
    ++summary.generations;
    if (options_.max_disk_bytes > 0) {
      KeepToBudget(gatherer_, options_.max_disk_bytes,
                   WindowSize(options_.trainer.window, trainer_.examples_seen()));
    }
  }
  summary.model = net::ListModels(options_.trainer.run.models()).back();
  summary.games = worker_.totals().games;
  summary.evaluations = worker_.totals().evaluations;
  summary.seconds = clock_.seconds();
  return summary;
}

int64_t Loop::CollectExamples(const std::stop_token& stop) {
  const train::TrainerOptions& trainer = options_.trainer;
  const double kept = 1 - options_.selfplay.game.holdout_fraction;
  const double examples_per_step = trainer.learner.batch_size / trainer.train_ratio / kept;
  int64_t steps = trainer_.Refresh();
  while (steps < trainer.steps_per_model && !stop.stop_requested() && !OutOfGames()) {
    const auto missing =
        static_cast<int64_t>(examples_per_step * (trainer.steps_per_model - steps));
    worker_.Play(
        {.games_finished = options_.max_games > 0 ? options_.max_games : selfplay::Target::kNoLimit,
         .examples = worker_.totals().examples + missing + 1},
        stop);
    gatherer_.Flush();
    steps = trainer_.Refresh();
  }
  // Imported games or other workers may have brought much more, which is worth several models.
  return std::min(steps, 2 * trainer.steps_per_model);
}

bool Loop::OutOfGames() const {
  return options_.max_games > 0 && worker_.totals().games >= options_.max_games;
}

monitor::Subject Loop::Dashboard() const {
  const auto selfplay_metrics = [this] {
    monitor::Metrics metrics = MetricsOf(worker_.totals());
    for (monitor::Metric& metric : metrics) metric.name = "selfplay_" + metric.name;
    return metrics;
  };
  return gather::Dashboard(gatherer_, {"run", trainer_.architecture().layout, selfplay_metrics});
}

}  // namespace kifumill::loop
