#pragma once

#include "base/error.h"
#include "gather/ledger/ledger.h"
#include "gather/workspace.h"

namespace kifumill::gather {

// Tells which ctimes can stand for a file's or folder's contents. One that is very recent cannot,
// as a further change within the same tick of the clock would leave it as it is.
class StampRule {
 public:
  // `now_micros` is on the file system's clock, which on NFS is not this machine's.
  explicit StampRule(int64_t now_micros) : settled_before_(now_micros - kCoarsestTickMicros) {}

  // 0 if the ctime cannot be relied on yet.
  int64_t StampOf(const FileInfo& info) const {
    return info.changed_micros < settled_before_ ? info.changed_micros : 0;
  }

 private:
  static constexpr int64_t kCoarsestTickMicros = 2'000'000;
  int64_t settled_before_;
};

struct ScanResult {
  std::vector<std::string> models;  // Oldest first.
  std::vector<Error> unlisted;      // Folders that could not be listed.
};

// Enters the record files at any depth below `selfplay` that the ledger lacks, as waiting. A
// folder that has not changed costs one stat.
ScanResult Scan(const Path& selfplay, Ledger& ledger, StampRule rule, const Workspace& workspace);

}  // namespace kifumill::gather
