#pragma once

#include <map>

#include "base/atomic_file.h"
#include "selfplay/game.h"

namespace kifumill::selfplay {

// Where finished games go.
class GameSink {
 public:
  virtual ~GameSink() = default;
  virtual void Submit(GameLog game) = 0;
  // Returns when all games submitted are on disk, in files that may be less than full.
  virtual void Flush() = 0;
};

// Collects games into record files, and publishes those and the SGF. For one thread.
class GameFiler {
 public:
  GameFiler(OutputOptions options, std::string worker, FileSystem& fs)
      : options_(std::move(options)), worker_(std::move(worker)), fs_(fs) {}

  // Adds the games, and publishes each file that is full, overdue or the last of its model; with
  // `flush`, every file. They share their syncs. Returns the model of each record file published.
  std::vector<std::string> File(std::span<const GameLog> games, bool flush);
  int64_t bytes_written() const { return bytes_written_; }

 private:
  struct OpenFile {
    std::string name;
    int64_t opened_micros;
    std::string records = {};
    int games = 0;
  };
  using Key = std::pair<std::string, bool>;  // The model, and whether its games are held out.

  void Close(const Key& key, FileBatch& batch, std::vector<std::string>& models);

  void Add(const Path& path, std::string_view bytes, FileBatch& batch);

  const OutputOptions options_;
  const std::string worker_;
  FileSystem& fs_;
  std::map<Key, OpenFile> open_;
  std::array<Path, 2> last_folders_;
  int64_t bytes_written_ = 0;
};

}  // namespace kifumill::selfplay
