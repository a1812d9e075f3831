#include "gather/chunks/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "base/platform.h"

namespace kifumill::gather {

char* Arena::Allocate(size_t bytes) {
  constexpr size_t kSlabBytes = 32 << 20;
  const std::scoped_lock lock(mutex_);
  while (current_ < slabs_.size() && used_ + bytes > slabs_[current_].get_deleter().bytes) {
    ++current_;
    used_ = 0;
  }
  if (current_ == slabs_.size()) {
    const size_t size = std::max(bytes, kSlabBytes);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    // A small job should not pay for clearing a huge page.
    const size_t in_small_pages = slabs_.empty() ? kSlabBytes / 16 : 0;
    platform::PreferHugePages(static_cast<char*>(start) + in_small_pages, size - in_small_pages);
    slabs_.emplace_back(static_cast<char*>(start), Unmap{size});
  }
  used_ += bytes;
  return slabs_[current_].get() + used_ - bytes;
}

void Arena::Reset() { current_ = used_ = 0; }

void Arena::Unmap::operator()(char* start) const { munmap(start, bytes); }

}  // namespace kifumill::gather
