#include "remote/worker/membership.h"

#include <algorithm>
#include <utility>

#include <glog/logging.h>

#include "base/text.h"
#include "remote/backoff.h"
#include "store/disk_space.h"

namespace kifumill::remote {
namespace {

// A token file that is being saved may be empty for a moment, so a dismissal must come twice.
constexpr Seconds kAppealPause{0.5};

// A bucket takes games whether or not anybody will fetch them. A home may be a cron job.
constexpr Seconds kMaxHomeSilence{3600};

Offer FetchFitOffer(const MembershipOptions& options, const std::optional<Offer>& known,
                    const std::stop_token& stop) {
  Offer offer = options.link->FetchOffer(known, stop);
  if (ParseRelease(options.release) < ParseRelease(offer.min_release)) {
    throw Dismissed(options.link->url(),
                    fmt::format("this release, {}, is too old for the run, which wants {} or later",
                                options.release, Excerpt(offer.min_release)));
  }
  return offer;
}

}  // namespace

std::unique_ptr<Membership> Membership::Join(const MembershipOptions& options,
                                             const std::stop_token& stop) {
  Trouble trouble;
  Backoff backoff;
  bool has_appealed = false;
  for (Seconds pause{0}; SleepFor(pause, stop) && !exists(options.abort_file);) {
    try {
      const Offer offer = FetchFitOffer(options, std::nullopt, stop);
      options.check_settings(offer.settings);
      std::unique_ptr<Membership> member(new Membership(options, offer));
      member->MakeRoom(stop);
      member->courier_.Follow(offer, stop);
      member->follower_ = member->Persist(member->following_, &Membership::FollowOffer);
      member->sender_ = member->Persist(member->sending_, &Membership::SendFiles);
      return member;
    } catch (const Dismissed&) {
      if (std::exchange(has_appealed, true)) throw;
      pause = kAppealPause;
    } catch (const Error& error) {
      if (stop.stop_requested()) break;
      const bool is_our_disk = error.path().starts_with(options.spools.native());
      if (error.kind() != ErrorKind::kIo || is_our_disk) throw;
      if (options.patience && trouble.duration() >= *options.patience) throw;
      trouble.Note(error.what());
      pause = std::min(backoff.Next(), options.patience.value_or(Backoff::kLongest));
    }
  }
  return nullptr;
}

Membership::Membership(MembershipOptions options, Offer offer)
    : options_(std::move(options)),
      spool_(options_.spools, offer.run, LocalFileSystem()),
      courier_(*options_.link, spool_, offer.run),
      known_(offer),
      offer_(std::move(offer)) {
  courier_.Survey();
}

void Membership::MakeRoom(const std::stop_token& stop) {
  while (is_disk_full() && courier_.SendParcel(stop)) continue;
}

bool Membership::is_disk_full() const {
  return store::RoomOnDisk(spool_.folder(), spool_.fs()) == 0;
}

std::jthread Membership::Persist(Trouble& trouble,
                                 void (Membership::*step)(const std::stop_token&)) {
  return std::jthread([this, &trouble, step](const std::stop_token& stop) {
    Backoff backoff;
    bool has_appealed = false;
    for (Seconds pause{0}; SleepFor(pause, stop);) {
      try {
        (this->*step)(stop);
        trouble.Clear();
        backoff.Reset();
        has_appealed = false;
        pause = {};
      } catch (const Dismissed& dismissal) {
        pause = kAppealPause;
        if (!std::exchange(has_appealed, true)) continue;
        const std::scoped_lock lock(mutex_);
        dismissal_ = dismissal;
        return;
      } catch (const std::exception& error) {
        if (!stop.stop_requested()) trouble.Note(error.what());
        pause = backoff.Next();
      }
    }
  });
}

void Membership::FollowOffer(const std::stop_token& stop) {
  // After a failure it asks afresh, or it would wait for another offer than the one that failed.
  const Offer offer = FetchFitOffer(options_, std::exchange(known_, std::nullopt), stop);
  courier_.Follow(offer, stop);
  known_ = offer;
  const std::scoped_lock lock(mutex_);
  if (std::exchange(offer_, offer) != offer) offer_age_.Lap();
}

void Membership::SendFiles(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, options_.link->parcel_interval(),
                    [&] { return is_draining_ && !is_drained_; });
  const bool is_last = is_draining_;
  lock.unlock();
  // A long backlog is surveyed now and then, since the players add to it.
  constexpr double kSurveySeconds = 5;
  const Stopwatch since_survey;
  courier_.Survey();
  while (courier_.SendParcel(stop)) {
    sending_.Clear();
    if (since_survey.seconds() > kSurveySeconds) return;
  }
  lock.lock();
  is_drained_ = is_last;
}

bool Membership::Drain(const std::stop_token& stop, Seconds grace) {
  std::unique_lock lock(mutex_);
  is_draining_ = true;
  changed_.notify_all();
  Stopwatch since_stop;
  Stopwatch since_progress;
  for (int64_t waiting = totals().waiting_files; !is_drained_ && !dismissal_;) {
    changed_.wait_for(lock, Seconds(0.01));
    if (std::exchange(waiting, totals().waiting_files) != waiting) since_progress.Lap();
    if (!stop.stop_requested()) since_stop.Lap();
    if (since_stop.seconds() > grace.count()) break;
    if (options_.patience && since_progress.seconds() > options_.patience->count()) break;
  }
  lock.unlock();
  follower_ = {};
  sender_ = {};
  return !courier_.Survey();
}

Offer Membership::offer() const {
  const std::scoped_lock lock(mutex_);
  return offer_;
}

Seconds Membership::HomeSilence() const {
  if (offer_.time == 0) return {};
  return Seconds(std::max(offer_age_.seconds() - 2 * kOfferRenewalSeconds, 0.0));
}

std::string Membership::reason_to_wait() const {
  if (totals().waiting_bytes >= options_.max_spool_bytes) {
    return fmt::format("{} has reached --max_spool_mb", spool_.folder().string());
  }
  // With nothing left to send, waiting would free nothing.
  if (totals().waiting_files > 0 && is_disk_full()) {
    return fmt::format("the disk of {} is nearly full", spool_.folder().string());
  }
  const std::scoped_lock lock(mutex_);
  if (HomeSilence() > kMaxHomeSilence) return "the run's home has not used the bucket for an hour";
  return Excerpt(offer_.wait, 300);
}

bool Membership::has_ended() const {
  const bool waits = !reason_to_wait().empty();
  const std::scoped_lock lock(mutex_);
  const Seconds absence = std::max({following_.duration(), sending_.duration(), HomeSilence()});
  return dismissal_ || (waits && options_.patience && absence > *options_.patience);
}

void Membership::ThrowIfDismissed() const {
  const std::scoped_lock lock(mutex_);
  if (dismissal_) throw Dismissed(*dismissal_);
}

monitor::Metrics Membership::Metrics() const {
  return {monitor::Counter("uploaded_games", "Games that the run has.", totals().uploaded_games),
          monitor::Counter("refused_files", "Files that it will not take.", totals().refused_files),
          monitor::Gauge("spool_files", "Files that wait to be sent.", totals().waiting_files),
          monitor::Gauge("spool_bytes", "Their size.", totals().waiting_bytes),
          monitor::Gauge("connected", "1 while the run can be reached.", trouble().empty())};
}

std::string Membership::trouble() const {
  const std::string cause = sending_.cause();
  return cause.empty() ? following_.cause() : cause;
}

}  // namespace kifumill::remote
