#pragma once

#include <atomic>
#include <deque>

#include "remote/worker/link.h"
#include "remote/worker/spool.h"

namespace kifumill::remote {

// Carries models to a spool, and its files to the run, a step at a time. A step that throws loses
// nothing: its files are found again by the next Survey. One thread may follow while another sends.
class Courier {
 public:
  // Since it began. Any thread may read them.
  struct Totals {
    std::atomic<int64_t> uploaded_games = 0;
    std::atomic<int64_t> refused_files = 0;
    // Of the spool, as last seen.
    std::atomic<int64_t> waiting_files = 0;
    std::atomic<int64_t> waiting_bytes = 0;
  };

  // The spool is that of the run called `run`. It and the link must outlive the courier.
  Courier(Link& link, Spool& spool, std::string run)
      : link_(link), spool_(spool), run_(std::move(run)) {}

  // Puts the offer's model into the spool. Throws Dismissed for another run's offer.
  void Follow(const Offer& offer, const std::stop_token& stop = {});

  // Looks for new files, and says whether any wait.
  bool Survey();
  // Sends the oldest of them as one parcel, and removes them. False once there are none. Throws
  // Dismissed if the run refuses file after file.
  bool SendParcel(const std::stop_token& stop = {});

  const Totals& totals() const { return totals_; }

 private:
  struct Packed {
    Spool::Entry entry;
    std::string bytes;
    int64_t games = 0;
  };

  std::vector<Packed> Pack();
  void SetAside(const Spool::Entry& entry, const std::string& cause);
  void Forget(const Spool::Entry& entry);

  Link& link_;
  Spool& spool_;
  const std::string run_;
  std::deque<std::string> models_;  // The last few followed, and the hash of the very last.
  std::string sha256_;
  std::deque<Spool::Entry> queue_;
  int refused_in_a_row_ = 0;
  std::string last_refusal_;
  Totals totals_;
};

}  // namespace kifumill::remote
