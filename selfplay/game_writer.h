#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "selfplay/game_filer.h"

namespace kifumill::selfplay {

// Writes finished games on a thread of its own, so that no player waits for the disk. Games that
// arrive together share their syncs. Thread-safe.
//
// After a failure it writes nothing more, leaves no partial file, and every call throws that error.
class GameWriter final : public GameSink {
 public:
  GameWriter(OutputOptions options, std::string worker, FileSystem& fs = LocalFileSystem());

  // Waits if the disk is far behind.
  void Submit(GameLog game) override;
  void Flush() override;
  void ThrowIfFailed() const;

  // The record files of `model` that this writer has published.
  // It waits for those that are on their way.
  int64_t files_of(const std::string& model);
  // The CPU time that writing took, without waiting for the disk.
  double busy_seconds() const;
  int64_t bytes_written() const;

 private:
  void Run(const std::stop_token& stop);

  GameFiler filer_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<GameLog> queue_;
  int64_t flushes_asked_ = 0;
  int64_t flushes_done_ = 0;
  std::map<std::string, int64_t> files_;
  int64_t batches_begun_ = 0;
  int64_t batches_done_ = 0;
  double busy_seconds_ = 0;
  int64_t bytes_written_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace kifumill::selfplay
