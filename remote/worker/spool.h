#pragma once

#include <deque>

#include "remote/protocol.h"
#include "store/games.h"

namespace kifumill::remote {

// Where a worker keeps its model, and its finished files until the run has them. It is a folder
// "<run>-<number>" of a root that any workers of any runs may share, and shares no name with a run
// directory.
class Spool {
 public:
  struct Entry {
    Kind kind;
    Path path;
    std::string name;
    std::string model;
    uint64_t bytes = 0;
  };

  // Takes the run's first folder that no living worker has, and the files of all other such
  // folders.
  Spool(const Path& root, const std::string& run, FileSystem& fs);

  FileSystem& fs() const { return fs_; }
  const Path& folder() const { return folder_; }
  // For the worker to write to.
  store::GameFolders games() const { return store::GameFolders::Flat(folder_ / "games"); }
  store::GameFolders holdout() const { return store::GameFolders::Flat(folder_ / "holdout"); }
  store::GameFolders sgf() const { return store::GameFolders::Flat(folder_ / "sgf"); }

  Path models() const { return folder_ / "models"; }
  bool HasModel(const Offer& offer) const;
  // Throws, and writes nothing, if `bytes` do not have the offer's hash.
  void StoreModel(const Offer& offer, std::string_view bytes) const;
  void KeepOnlyModels(const std::deque<std::string>& names) const;

  // The files that wait to be sent, oldest first. For one thread.
  std::vector<Entry> List();
  // Moves a file that the run will never take to refused/, and returns where it is.
  Path SetAside(const Entry& entry) const;

 private:
  std::vector<Entry> EntriesOf(const Path& folder) const;
  void TakeOver(const Path& other) const;

  FileSystem& fs_;
  Path folder_;
  std::unique_ptr<HeldLock> lock_;
  std::map<std::string, uint64_t> sizes_;  // By path, of the files last listed.
};

}  // namespace kifumill::remote
