#pragma once

#include <map>
#include <mutex>
#include <set>

#include "base/atomic_file.h"
#include "base/compression.h"
#include "import/import.h"
#include "preprocessing/example.h"

// Where the records of imported files go. No file is ever replaced, and a game that an earlier
// import took from a file of the same name is not written again, even if it has been pruned since.

namespace kifumill::importer {

// Speed matters more than size here, since gather packs the examples again.
ZlibPart Pack(std::span<const preprocessing::Example> examples);

// The examples of one file, until it has a name in `folder`.
class PendingRecords {
 public:
  explicit PendingRecords(Path folder) : folder_(std::move(folder)) {}

  void Add(const ZlibPart& examples);
  uint32_t checksum() const { return joiner_.checksum(); }
  // Through `batch`, if they are few.
  void WriteAs(const Path& path, FileBatch& batch);

 private:
  Path folder_;
  ZlibJoiner joiner_;
  std::string held_{ZlibJoiner::kStart};
  std::unique_ptr<AtomicFile> stream_;  // Takes over from held_ for a collection.
};

// A folder that an import writes to. Thread-safe.
class OutputFolder {
 public:
  // Earlier files with another board or other planes than the options' do not count, since no run
  // takes both. `options` must outlive it.
  OutputFolder(Path path, const ImportOptions& options);

  const Path& path() const { return path_; }

  // Whether earlier imports of files called `stem` left a copy of the game that is not yet claimed.
  bool Holds(const std::string& stem, uint64_t game) { return Find(stem, game, /*claim=*/false); }
  bool Claim(const std::string& stem, uint64_t game) { return Find(stem, game, /*claim=*/true); }

  // A free name for records that come from a file called `stem`. Of the inputs that share a stem
  // only the first may use it bare, and `tag` sets the others apart.
  Path PlaceFor(const std::string& stem, uint64_t tag, bool may_use_bare_stem);

 private:
  // The earlier files whose names could come from one stem. They are read when first needed.
  struct Namesakes {
    std::vector<std::string> names;
    std::vector<uint64_t> pruned_games;
    std::once_flag read;
    std::vector<std::pair<uint64_t, int64_t>> copies;  // Unclaimed, by sorted identity.
  };

  bool Find(const std::string& stem, uint64_t game, bool claim);
  void Read(Namesakes& namesakes) const;

  Path path_;
  const ImportOptions& options_;
  std::map<std::string, Namesakes> earlier_;
  std::mutex mutex_;
  std::set<std::string> taken_names_;
};

}  // namespace kifumill::importer
