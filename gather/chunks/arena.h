#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace kifumill::gather {

// Memory that is handed out in order and taken back all at once. It grows as needed, in huge
// pages: faulting in small ones would cost as much as inflating what goes into them.
class Arena {
 public:
  // Uninitialized. Thread-safe.
  char* Allocate(size_t bytes);
  // Takes everything back, and keeps the pages for the next round.
  void Reset();

 private:
  struct Unmap {
    size_t bytes;
    void operator()(char* start) const;
  };
  using Slab = std::unique_ptr<char, Unmap>;

  std::mutex mutex_;
  std::vector<Slab> slabs_;
  size_t current_ = 0;
  size_t used_ = 0;  // Of the current slab.
};

}  // namespace kifumill::gather
