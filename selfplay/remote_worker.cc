#include "selfplay/remote_worker.h"

#include <glog/logging.h>

namespace kifumill::selfplay {

void UseSpool(const remote::Spool& spool, Options& options) {
  options.model = spool.models();
  options.model_poll_interval = Seconds(0);
  options.output.games = spool.games();
  options.output.holdout = spool.holdout();
  options.output.sgf = spool.sgf();
  // With the longest game on top, such a file still fits a parcel.
  options.output.max_file_bytes = remote::kMaxParcelBytes / 4;
}

void RemoteWorker::Play(int64_t games, const std::stop_token& stop) {
  const auto left = [&] { return games == Target::kNoLimit ? games : games - totals().games; };
  while (!PlayBy(member_.settings(), left(), stop) && left() > 0 && !stop.stop_requested()) {
    LOG(INFO) << "The run's settings have changed, so the games under way begin afresh";
  }
}

bool RemoteWorker::PlayBy(const store::Settings& settings, int64_t games,
                          const std::stop_token& stop) {
  store::ModelFollower follower(member_.spool().models(), inference_);
  Options options = configure_(settings, *follower.model());
  UseSpool(member_.spool(), options);
  if (const Totals before = totals(); before.moves > 0) {
    options.seed = Random(options.seed, before.moves).Next();
  }
  auto worker = std::make_unique<Worker>(std::move(options), std::move(follower));
  {
    const std::scoped_lock lock(mutex_);
    if (worker_) earlier_ = Joined(earlier_, worker_->totals());
    worker_ = std::move(worker);
  }

  std::stop_source halt;
  const std::stop_callback pass_on(stop, [&] { halt.request_stop(); });
  std::string reason;
  PassOnWaiting(reason);
  bool is_outdated = false;
  std::jthread watcher([&](const std::stop_token& finished) {
    while (SleepFor(Seconds(0.05), finished) && !halt.stop_requested()) {
      PassOnWaiting(reason);
      is_outdated = member_.settings() != settings;
      if (is_outdated || member_.has_ended()) halt.request_stop();
    }
  });
  worker_->Play({.games_begun = games}, halt.get_token());
  watcher = {};
  return !is_outdated;
}

void RemoteWorker::PassOnWaiting(std::string& last_reason) {
  const std::string reason = member_.reason_to_wait();
  LOG_IF(INFO, !reason.empty() && reason != last_reason) << "Waiting, since " << reason;
  last_reason = reason;
  worker_->Hold(!reason.empty());
}

Totals RemoteWorker::totals() const {
  const std::scoped_lock lock(mutex_);
  return worker_ ? Joined(earlier_, worker_->totals()) : earlier_;
}

}  // namespace kifumill::selfplay
