#pragma once

#include <condition_variable>
#include <thread>

#include "monitor/metric.h"
#include "remote/trouble.h"
#include "remote/worker/courier.h"

namespace kifumill::remote {

struct MembershipOptions {
  std::shared_ptr<Link> link;
  Path spools;           // The root of the spool.
  Path abort_file = {};  // Join gives up once it exists.
  std::string release;
  // No game begins while the spool has so much to send.
  int64_t max_spool_bytes = 1 << 30;
  // How long to wait for an absent run when nothing else is left to do. Empty is for ever.
  std::optional<Seconds> patience = {};
  // Throws for settings that this worker cannot play by.
  std::function<void(const store::Settings&)> check_settings = [](const store::Settings&) {};
};

// A worker's place in a run elsewhere. One thread of its own follows the offer and another sends
// the spool's files, and both ride out any absence of the run. Thread-safe.
class Membership {
 public:
  // Waits until the run's model is in the spool. Null if `stop` came first. Throws if the run turns
  // the worker away, which leaves no file, or stays absent beyond the patience.
  static std::unique_ptr<Membership> Join(const MembershipOptions& options,
                                          const std::stop_token& stop);

  const Spool& spool() const { return spool_; }
  // The last one whose model is in the spool.
  Offer offer() const;
  // Why no game should begin now; empty if games are wanted.
  std::string reason_to_wait() const;
  bool is_disk_full() const;
  // The run has dismissed the worker, or has been absent for the patience while no game may begin.
  bool has_ended() const;
  void ThrowIfDismissed() const;

  // Ends the membership: waits until the spool is empty, and says whether it is. It gives up when
  // no file has left for the patience, or `grace` after `stop`.
  bool Drain(const std::stop_token& stop, Seconds grace);

  const Courier::Totals& totals() const { return courier_.totals(); }
  monitor::Metrics Metrics() const;
  // Why the run cannot be reached; empty while it can.
  std::string trouble() const;

 private:
  Membership(MembershipOptions options, Offer offer);
  // Sends what an earlier worker left, if the disk has no room for the model until that is done.
  void MakeRoom(const std::stop_token& stop);
  // Takes `step` again and again, until the worker is dismissed.
  std::jthread Persist(Trouble& trouble, void (Membership::*step)(const std::stop_token&));
  // How long a bucket's home has been overdue with renewing its offer. Needs the lock.
  Seconds HomeSilence() const;
  void FollowOffer(const std::stop_token& stop);
  void SendFiles(const std::stop_token& stop);

  const MembershipOptions options_;
  Spool spool_;
  Courier courier_;
  Trouble following_;
  Trouble sending_;
  std::optional<Offer> known_;  // To the thread that follows.

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Offer offer_;
  Stopwatch offer_age_;  // Since it last changed.
  std::optional<Dismissed> dismissal_;
  bool is_draining_ = false;
  bool is_drained_ = false;
  std::jthread follower_;
  std::jthread sender_;
};

}  // namespace kifumill::remote
