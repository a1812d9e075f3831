#pragma once

#include <map>
#include <mutex>
#include <set>

#include "preprocessing/example.h"
#include "preprocessing/record_writer.h"

// Where the records of imported files go. No file is ever replaced, and importing the same games
// again adds none.

namespace kifumill::importer {

// Stands for a file's games and planes, whatever other keys the release that wrote it knew.
class Identity {
 public:
  void Add(const preprocessing::Example& example);
  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

// The examples of one file, until it has a name in `folder`.
class PendingRecords {
 public:
  explicit PendingRecords(Path folder) : folder_(std::move(folder)) {}

  void Add(const preprocessing::Example& example);
  bool empty() const { return bytes_ == 0; }
  uint64_t identity() const { return identity_.value(); }
  // Through `batch`, if they are few.
  void WriteAs(const Path& path, FileBatch& batch);

 private:
  Path folder_;
  preprocessing::ExampleCodec codec_;
  Identity identity_;
  std::vector<std::string> held_;
  size_t bytes_ = 0;
  std::optional<preprocessing::RecordWriter> stream_;  // Takes over from held_ for a collection.
};

// A folder that an import writes to. Thread-safe.
class OutputFolder {
 public:
  explicit OutputFolder(Path path);

  // A free name for records that come from a file called `stem`. Empty if a file from an earlier
  // import of that name holds them. Of the inputs that share a stem only the first may use it bare,
  // and the identity sets the others apart.
  std::optional<Path> PlaceFor(const std::string& stem, uint64_t identity, bool may_use_bare_stem);

 private:
  // The earlier files whose names could come from one stem. They are read when first needed.
  struct Namesakes {
    std::vector<std::string> names;
    std::once_flag read;
    std::multimap<uint64_t, std::string> unclaimed;  // By identity.
  };

  bool ClaimEarlier(Namesakes& namesakes, uint64_t identity);

  Path path_;
  std::map<std::string, Namesakes> earlier_;
  std::mutex mutex_;
  std::set<std::string> claimed_;
};

}  // namespace kifumill::importer
