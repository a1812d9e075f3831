#pragma once

#include <mutex>
#include <set>

#include "preprocessing/record_writer.h"

// Where the records of imported files go. No file is ever replaced, and importing the same games
// again adds none.

namespace kifumill::preprocessing {

// The names that one import has given out. Thread-safe.
class ClaimedNames {
 public:
  // True for the first caller with this path.
  bool Claim(const Path& path);

 private:
  std::mutex mutex_;
  std::set<std::string> paths_;
};

// The records that one SGF file gives to one folder.
class ImportOutput {
 public:
  // `stem` is the path without an extension. Of the inputs that share one, only the first may use
  // it bare; a fingerprint of the records sets the others apart.
  ImportOutput(Path stem, bool may_use_bare_stem)
      : stem_(std::move(stem)), may_use_bare_stem_(may_use_bare_stem) {}

  void Add(std::string record);

  // Takes the first name that is free or already holds these records, and in the first case writes
  // them, through `batch` if they are few. False if there was nothing to write.
  bool Finish(ClaimedNames& names, FileBatch& batch);

 private:
  Path Candidate(int attempt) const;
  bool IsHeldBy(const Path& path) const;

  Path stem_;
  bool may_use_bare_stem_;
  uint64_t fingerprint_ = 0;
  std::vector<std::string> held_;
  size_t bytes_ = 0;
  std::optional<RecordWriter> stream_;  // Takes over from held_ for a large collection.
};

}  // namespace kifumill::preprocessing
