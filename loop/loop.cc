#include "loop/loop.h"

#include <future>
#include <utility>

#include "store/models.h"

namespace kifumill::loop {
namespace {

Options WithThreadsToTrain(Options options) {
  options.trainer.learner.threads = std::max(options.trainer.learner.threads / 2, 1);
  return options;
}

// A resumed run must not play its last games again, however it was seeded.
selfplay::Options WorkerOptions(const Options& options, const train::Trainer& trainer) {
  selfplay::Options worker = options.selfplay;
  worker.model = options.gather.run.models();
  worker.announce_models = false;
  const bool resumed = !options.gather.run.fs().List(options.gather.run.selfplay()).empty();
  if (resumed) worker.seed = Random(worker.seed, trainer.examples_seen()).Next();
  return worker;
}

// Takes in what an earlier run left ungathered.
const train::Trainer& CatchUp(train::Trainer& trainer, gather::Gatherer& gatherer) {
  gatherer.Flush();
  trainer.Refresh();
  return trainer;
}

}  // namespace

Loop::Loop(const Options& options, store::RunOwner& owner)
    : options_(WithThreadsToTrain(options)),
      trainer_(options_.trainer, owner),
      gatherer_(options.gather),
      worker_(WorkerOptions(options, CatchUp(trainer_, gatherer_)), owner.run().fs()),
      rater_(options.gather.run, options.rating) {}

Summary Loop::Run(const std::function<void(const store::HistoryEntry&)>& report,
                  const std::stop_token& stop) {
  std::stop_source end;
  const std::stop_callback pass_on(stop, [&] { end.request_stop(); });
  const std::jthread alarm([&](const std::stop_token& cancelled) {
    if (options_.duration && SleepFor(*options_.duration - Seconds(clock_.seconds()), cancelled))
      end.request_stop();
  });

  Summary summary;
  gather::DiskBudget budget = {.max_bytes = options_.max_disk_bytes};
  for (bool last = false; !last && !end.stop_requested();) {
    const int64_t steps = CollectExamples(end.get_token());
    last = OutOfGames();
    if (steps == 0 || end.stop_requested()) break;
    report(MakeModel(steps, end.get_token()));
    ++summary.generations;
    budget.keep_examples = WindowSize(options_.trainer.supply.window, trainer_.examples_seen());
    budget.Keep(gatherer_);
  }
  gatherer_.Flush();
  summary.model = store::ListModels(options_.gather.run.models(), options_.gather.run.fs()).back();
  summary.games = worker_.totals().games;
  summary.evaluations = worker_.totals().evaluations;
  summary.seconds = clock_.seconds();
  return summary;
}

int64_t Loop::CollectExamples(const std::stop_token& stop) {
  const int64_t due = trainer_.steps_per_model();
  int64_t steps = trainer_.Refresh();
  do {
    if (steps < due) worker_.Play(TargetFor(due - steps), stop);
    const gather::Summary gathered = gatherer_.FlushRecent();
    examples_gathered_ = worker_.totals().examples;
    steps = trainer_.Refresh();
    CheckProgress(gathered, stop.stop_requested() || OutOfGames());
  } while (steps < due && !stop.stop_requested() && !OutOfGames());
  // Imported games or other workers may have brought much more, which is worth several models.
  return std::min(steps, 2 * due);
}

void Loop::CheckProgress(const gather::Summary& gathered, bool is_last) {
  // A read may fail once or twice, and then succeed.
  constexpr int kMaxFruitlessRounds = 3;
  const selfplay::Totals played = worker_.totals();
  const int64_t games = played.games - played.holdout_games;
  if (std::exchange(examples_at_progress_, trainer_.examples_seen()) < trainer_.examples_seen()) {
    games_at_progress_ = games;
    fruitless_rounds_ = 0;
  }
  if (games == games_at_progress_ || (++fruitless_rounds_ < kMaxFruitlessRounds && !is_last))
    return;

  std::string cause = trainer_.chunks().trouble();
  if (const auto damage = trainer_.chunks().starvation()) cause = damage->what();
  if (gathered.chunks == 0 && !gathered.skipped.empty()) cause = gathered.skipped.back().what();
  Fail("the run makes no progress: none of its last {} games has reached the trainer{}{}",
       games - games_at_progress_, cause.empty() ? "" : ": ", cause);
}

store::HistoryEntry Loop::MakeModel(int64_t steps, const std::stop_token& stop) {
  const selfplay::Totals played = worker_.totals();
  selfplay::Target target = TargetFor(trainer_.steps_per_model());
  target.resting_threads = options_.trainer.learner.threads;
  std::packaged_task<void(std::stop_token)> play([&](const std::stop_token& done) {
    if (target.resting_threads < options_.selfplay.threads) worker_.Play(target, done);
  });
  std::future<void> finished = play.get_future();
  std::jthread players(std::move(play));

  trainer_.Train(steps, stop);
  train::Candidate candidate = trainer_.Checkpoint();
  const selfplay::Totals before = std::exchange(reported_, played);
  candidate.entry.games = played.games - before.games;
  candidate.entry.evaluations = played.evaluations - before.evaluations;
  rater_.Judge(candidate, played.evaluations, stop);
  trainer_.Publish(candidate);
  players.request_stop();
  finished.get();
  return candidate.entry;
}

selfplay::Target Loop::TargetFor(int64_t steps) const {
  const train::TrainerOptions& trainer = options_.trainer;
  const double kept = 1 - options_.selfplay.game.holdout_fraction;
  const double examples_per_step = trainer.learner.batch_size / trainer.supply.train_ratio / kept;
  return {
      .games_finished = options_.max_games > 0 ? options_.max_games : selfplay::Target::kNoLimit,
      .examples = examples_gathered_ + static_cast<int64_t>(examples_per_step * steps) + 1};
}

bool Loop::OutOfGames() const {
  return options_.max_games > 0 && worker_.totals().games >= options_.max_games;
}

}  // namespace kifumill::loop
