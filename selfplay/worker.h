#pragma once

#include "selfplay/game_writer.h"
#include "selfplay/player.h"
#include "store/models.h"

namespace kifumill::selfplay {

// Plays games against itself and files them. With one thread, a seed fixes the games.
class Worker {
 public:
  // Loads the model. Throws if there is no usable one.
  explicit Worker(const Options& options, FileSystem& fs = LocalFileSystem());

  // With the follower of options.model.
  Worker(Options options, store::ModelFollower follower, FileSystem& fs = LocalFileSystem());

  // Plays until `target`, `stop` or the abort file, and returns with every finished game on disk.
  // Throws if one could not be written.
  void Play(const Target& target, const std::stop_token& stop = {});

  // For a worker whose follower has no folder. From any thread.
  void SetModel(std::shared_ptr<const net::CompiledModel> model) {
    dispatcher_.SetModel(std::move(model));
  }

  // These may be called from any thread. While it is held, no game begins.
  void Hold(bool held) { dispatcher_.Hold(held); }
  void SetPace(const Pace& pace) { dispatcher_.SetPace(pace); }
  bool AwaitExamples(int64_t examples, Seconds patience, const std::stop_token& stop) {
    return dispatcher_.AwaitExamples(examples, patience, stop);
  }
  // Writes the finished games.
  void Flush() { writer_.Flush(); }
  // Takes up a newer model now, and not at the next poll.
  void FollowModels();
  Totals totals() const;
  std::shared_ptr<const net::CompiledModel> model() const { return dispatcher_.model(); }

 private:
  void Supervise(const Target& target, const std::stop_token& finished);
  bool IsAborted() const;
  // Says once how long the disk will last, and throws when it is nearly full.
  void WatchDisk();
  Path games_folder() const { return options_.output.games.Of(model()->name()); }

  const Options options_;
  FileSystem& fs_;
  std::mutex following_;
  store::ModelFollower follower_;
  mcts::EvaluationCache cache_;
  GameWriter writer_;
  Dispatcher dispatcher_;
  std::deque<Player> players_;
  std::atomic<double> seconds_ = 0;
  bool has_begun_ = false;
  bool has_forecast_disk_ = false;
};

}  // namespace kifumill::selfplay
