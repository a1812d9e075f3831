#pragma once

#include <set>

#include "base/file_lock.h"
#include "base/thread_pool.h"
#include "gather/activity.h"
#include "gather/ledger/prune.h"
#include "gather/options.h"
#include "gather/pass/pass_memory.h"

namespace kifumill::gather {

// Turns a run's games into shuffled chunks, so that every example of every finished game is in
// exactly one, whatever fails and when. It holds the run's lock for as long as it lives.
//
// A call that throws or is stopped loses nothing, and can simply be made again. Only status() may
// be called while another call is under way.
class Gatherer {
 public:
  // Throws if another gatherer has the run, in this process or any other.
  explicit Gatherer(Options options, FileSystem& fs = LocalFileSystem());

  // A pass that leaves nothing behind: each model's last chunk may be short.
  Summary Flush(const std::stop_token& stop = {});
  // A pass that holds examples back until they fill a chunk or reach options.max_chunk_age.
  Summary Poll(const std::stop_token& stop = {});

  // Removes the gathered games and the chunks of the oldest models. The ledger remembers them, so
  // a game that comes back is not gathered again.
  PruneSummary Prune(const PruneLimits& limits);

  const Options& options() const { return options_; }
  Status status() const { return activity_.status(); }

 private:
  Summary RunPass(bool flush, const std::stop_token& stop);
  void Recover();
  Standing ReadStanding(Summary& summary);
  void LogNews(const Summary& summary);

  const Options options_;
  FileSystem& fs_;
  FileLock lock_;
  Ledger ledger_;
  ThreadPool pool_;
  std::unique_ptr<PassMemory> kept_memory_;
  Activity activity_;
  std::set<std::string> logged_skips_;
  int64_t logged_left_out_ = 0;
};

}  // namespace kifumill::gather
