#include "selfplay/dispatcher.h"

namespace kifumill::selfplay {

Dispatcher::Dispatcher(const Options& options, GameSink& sink)
    : options_(options),
      sink_(sink),
      seeds_(options.seed, Fingerprint(options.worker_id)),
      starts_(Mix(options.seed), Fingerprint(options.worker_id)),
      resignation_(options.game.resign_threshold, options.game.adjust_resign_threshold) {}

void Dispatcher::SetSeedNumber(int64_t number) {
  const std::scoped_lock lock(mutex_);
  const uint64_t stream = Fingerprint(options_.worker_id) + Mix(number);
  seeds_ = Random(options_.seed, stream);
  starts_ = Random(Mix(options_.seed), stream);
}

void Dispatcher::SetTarget(const Target& target) {
  const std::scoped_lock lock(mutex_);
  target_ = target;
}

void Dispatcher::SetPace(const Pace& pace) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(pace_, pace) != pace) changed_.notify_all();
}

void Dispatcher::SetModel(std::shared_ptr<const net::CompiledModel> model) {
  CheckPlayable(options_.game, *model);
  model->WarnIfTrainedAtOther(options_.game.komi);
  std::unique_lock lock(mutex_);
  const bool replaces = std::exchange(model_, std::move(model)) != nullptr;
  totals_.model = model_->name();
  totals_.kernel = model_->kernel();
  begun_with_model_ = games_of_others_ = 0;
  lock.unlock();
  if (replaces) sink_.Flush();
}

void Dispatcher::SetGamesOfOthers(int64_t games) {
  const std::scoped_lock lock(mutex_);
  games_of_others_ = std::max(games_of_others_, games);
}

void Dispatcher::Hold(bool held) {
  const std::scoped_lock lock(mutex_);
  held_ = held;
}

std::shared_ptr<const net::CompiledModel> Dispatcher::model() const {
  const std::scoped_lock lock(mutex_);
  return model_;
}

std::unique_ptr<Game> Dispatcher::BeginGame() {
  const std::scoped_lock lock(mutex_);
  if (HasBegunAll() || MayHaveEnoughExamples() || MustWait()) return nullptr;
  ++begun_;
  ++begun_with_model_;
  ++under_way_[model_->name()];
  if (forks_.empty()) forks_.push_back(DrawStart(options_.game, *model_, starts_));
  const Start start = std::move(forks_.front());
  forks_.pop_front();
  return std::make_unique<Game>(options_.game, *model_, start, resignation_.threshold(), seen_,
                                seeds_.Next());
}

void Dispatcher::FinishGame(GameLog game) {
  {
    const std::scoped_lock lock(mutex_);
    if (--under_way_[game.model] == 0) {
      under_way_.erase(game.model);
      game.last_of_model = game.model != model_->name();
    }
    resignation_.Observe(game);
    if (starts_.Chance(options_.game.fork_fraction)) {
      forks_.push_back(DrawFork(game, starts_));
    }
    ++totals_.games;
    totals_.holdout_games += game.holdout;
    totals_.examples += std::ssize(game.turns);
    totals_.resignations += game.ending == Ending::kResignation;
  }
  sink_.Submit(std::move(game));
  changed_.notify_all();
}

void Dispatcher::Count(const Work& work) {
  const std::scoped_lock lock(mutex_);
  totals_.moves += work.moves;
  totals_.evaluations += work.evaluations;
  totals_.cache_hits += work.cache_hits;
  totals_.search_seconds += work.search_seconds;
  totals_.network_seconds += work.network_seconds;
}

bool Dispatcher::AwaitTurn(int thread, const std::stop_token& stop) {
  const auto is_at_target = [&] { return target_.PausesAt(totals_); };
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] {
    return is_at_target() ||
           (thread < options_.threads - pace_.resting_threads && totals_.examples < pace_.examples);
  });
  return !stop.stop_requested() && !is_at_target();
}

bool Dispatcher::AwaitExamples(int64_t examples, Seconds patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, stop, patience, [&] { return totals_.examples >= examples; });
}

bool Dispatcher::all_begun() const {
  const std::scoped_lock lock(mutex_);
  return HasBegunAll();
}

bool Dispatcher::waiting() const {
  const std::scoped_lock lock(mutex_);
  return MustWait() && totals_.games == begun_ && !HasBegunAll();
}

bool Dispatcher::is_held() const {
  const std::scoped_lock lock(mutex_);
  return held_;
}

Totals Dispatcher::totals() const {
  const std::scoped_lock lock(mutex_);
  Totals totals = totals_;
  totals.checked_resignations = resignation_.checked();
  totals.wrong_resignations = resignation_.wrong();
  totals.resign_threshold = resignation_.threshold();
  return totals;
}

bool Dispatcher::HasBegunAll() const {
  return begun_ >= target_.games_begun || totals_.examples >= target_.examples_wanted;
}

// Dropping the games under way at the target would instead leave too many short ones.
bool Dispatcher::MayHaveEnoughExamples() const {
  const int size = std::max(model_->input().board_size, options_.game.boards.largest());
  const int64_t longest_game = model_->input().OnBoard(size).game().longest();
  return totals_.examples + (begun_ - totals_.games) * longest_game >= target_.examples_wanted;
}

bool Dispatcher::MustWait() const {
  return held_ || (options_.max_games_per_model > 0 &&
                   begun_with_model_ + games_of_others_ >= options_.max_games_per_model);
}

}  // namespace kifumill::selfplay
