#pragma once

#include "base/file_system.h"

namespace kifumill {

// An exclusive POSIX lock on a file, which is created if missing. It works over NFS and dies with
// its holder, however that ends.
class FileLock {
 public:
  // Throws "PATH: <refusal>" if the lock is held, by this process or another.
  FileLock(const Path& path, const std::string& refusal);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace kifumill
