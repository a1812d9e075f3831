#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/atomic_file.h"
#include "selfplay/game.h"

namespace kifumill::selfplay {

// Writes finished games on a thread of its own, so that no player waits for the disk. Games that
// arrive together share their syncs. Thread-safe.
//
// After a failure it writes nothing more, leaves no partial file, and every call throws that error.
class GameWriter {
 public:
  GameWriter(OutputOptions options, std::string worker, FileSystem& fs = LocalFileSystem());

  // Waits if the disk is far behind.
  void Submit(GameLog game);
  // Returns when all games submitted are on disk, in files that may be less than full.
  void Flush();
  void ThrowIfFailed() const;

  // The record files of `model` that this writer has published or is about to.
  int64_t files_of(const std::string& model) const;
  // The CPU time that writing took, without waiting for the disk.
  double busy_seconds() const;

 private:
  struct OpenFile {
    std::string name;
    std::string records = {};
    int games = 0;
    Stopwatch age = {};
  };

  void Run(const std::stop_token& stop);
  void Write(const std::vector<GameLog>& games, bool flush);
  void Close(const std::string& model, bool holdout, FileBatch& batch);

  const OutputOptions options_;
  const std::string worker_;
  FileSystem& fs_;
  std::map<std::pair<std::string, bool>, OpenFile> open_;  // By model and whether held out.

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<GameLog> queue_;
  int64_t flushes_asked_ = 0;
  int64_t flushes_done_ = 0;
  std::map<std::string, int64_t> files_;
  double busy_seconds_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace kifumill::selfplay
