#pragma once

#include <condition_variable>
#include <deque>
#include <limits>
#include <mutex>

#include "base/clock.h"
#include "selfplay/game_filer.h"
#include "selfplay/resignation.h"
#include "selfplay/totals.h"

namespace kifumill::selfplay {

// When a spell of play ends. Each counts from the worker's beginning.
struct Target {
  static constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();
  // No more games begin after this many, and those begun are played to the end.
  int64_t games_begun = kNoLimit;
  // The same for examples. A game begins only if those under way cannot make up the rest.
  int64_t examples_wanted = kNoLimit;
  // Play pauses at any of these, and unfinished games carry on in the next spell.
  int64_t games_finished = kNoLimit;
  int64_t examples = kNoLimit;
  int64_t evaluations = kNoLimit;
  bool shows_progress = true;

  bool PausesAt(const Totals& totals) const {
    return totals.games >= games_finished || totals.examples >= examples ||
           totals.evaluations >= evaluations;
  }
};

// Holds threads back within a spell. Their games wait.
struct Pace {
  int64_t examples = Target::kNoLimit;  // All rest once the worker has made this many.
  int resting_threads = 0;              // So that other work has their cores.

  bool operator==(const Pace&) const = default;
};

// One round of one thread.
struct Work {
  int64_t moves = 0;
  int64_t evaluations = 0;
  int64_t cache_hits = 0;
  double search_seconds = 0;
  double network_seconds = 0;
};

// All that a worker's threads share: it hands out games and takes them back. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(const Options& options, GameSink& sink);

  // Before the first game. Each number gives other games for the same seed.
  void SetSeedNumber(int64_t number);
  void SetTarget(const Target& target);
  void SetPace(const Pace& pace);
  // The games of the model before go to disk now, so that none waits for a file to fill.
  void SetModel(std::shared_ptr<const net::CompiledModel> model);
  // For max_games_per_model: how many games of the present model other workers have saved.
  void SetGamesOfOthers(int64_t games);
  // While held, no game begins.
  void Hold(bool held);

  std::shared_ptr<const net::CompiledModel> model() const;

  // Null if none may begin now.
  std::unique_ptr<Game> BeginGame();
  void FinishGame(GameLog game);
  void Count(const Work& work);

  // Waits while thread number `thread` is to rest. False at the target, or after `stop`.
  bool AwaitTurn(int thread, const std::stop_token& stop);
  // Until the worker has made so many, but at most for `patience`. False if it has not.
  bool AwaitExamples(int64_t examples, Seconds patience, const std::stop_token& stop);

  bool all_begun() const;
  // No game is under way, and none may begin until there is a new model or the hold ends.
  bool waiting() const;
  bool is_held() const;
  // Without the clock's and the writer's seconds.
  Totals totals() const;

 private:
  bool MustWait() const;
  bool HasBegunAll() const;
  bool MayHaveEnoughExamples() const;

  const Options& options_;
  GameSink& sink_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;  // The pace, or the count of games.
  Target target_;
  Pace pace_;
  std::shared_ptr<const net::CompiledModel> model_;
  Random seeds_;
  Random starts_;
  std::deque<Start> forks_;
  SeenPositions seen_;
  ResignationMonitor resignation_;
  std::map<std::string, int64_t> under_way_;  // By model.
  int64_t begun_ = 0;
  int64_t begun_with_model_ = 0;
  int64_t games_of_others_ = 0;
  bool held_ = false;
  Totals totals_;
};

}  // namespace kifumill::selfplay
