#include "core/tensors/buffer_pool.h"
#include "base/platform.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace kifumill::core {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kHugePageBytes = 2 << 20;
// The system's allocator recycles smaller buffers well by itself.
constexpr size_t kMinPooledBytes = 16 << 10;

using Memory = std::unique_ptr<std::byte, void (*)(void*)>;

// A training step streams through a hundred megabytes, far more than small pages let the TLB cover.
Memory NewMemory(size_t bytes, bool huge_pages = false) {
  void* memory = nullptr;
  if (posix_memalign(&memory, huge_pages ? kHugePageBytes : kCacheLineBytes,
                     std::max<size_t>(bytes, 1)) != 0)
    throw std::bad_alloc();
  if (huge_pages) platform::PreferHugePages(memory, bytes);
  return {static_cast<std::byte*>(memory), std::free};
}

thread_local const BufferPool* active_pool = nullptr;

}  // namespace

struct BufferPool::State {
  struct Bin {
    std::vector<Memory> idle;
    bool used = false;
  };
  std::mutex mutex;
  std::map<size_t, Bin> bins;
  size_t allocations = 0;
};

BufferPool::BufferPool() : state_(std::make_shared<State>()) {}

size_t BufferPool::allocations() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->allocations;
}

BufferPool::Scope::Scope(const BufferPool& pool) : outer_(std::exchange(active_pool, &pool)) {}

BufferPool::Scope::~Scope() {
  State& state = *std::exchange(active_pool, outer_)->state_;
  const std::scoped_lock lock(state.mutex);
  std::erase_if(state.bins, [](const auto& bin) { return !bin.second.used; });
  for (auto& [size, bin] : state.bins) bin.used = false;
}

std::shared_ptr<std::byte> AllocateBuffer(size_t bytes) {
  if (!active_pool || bytes < kMinPooledBytes) return NewMemory(bytes);

  BufferPool::State& state = *active_pool->state_;
  Memory memory(nullptr, std::free);
  {
    const std::scoped_lock lock(state.mutex);
    auto& bin = state.bins[bytes];
    bin.used = true;
    if (bin.idle.empty()) {
      bin.idle.push_back(NewMemory(bytes, /*huge_pages=*/bytes >= kHugePageBytes));
      ++state.allocations;
    }
    memory = std::move(bin.idle.back());
    bin.idle.pop_back();
  }
  return {memory.release(), [bytes, home = std::weak_ptr(active_pool->state_)](std::byte* buffer) {
            Memory released(buffer, std::free);
            if (const auto pool = home.lock()) {
              const std::scoped_lock lock(pool->mutex);
              pool->bins[bytes].idle.push_back(std::move(released));
            }
          }};
}

}  // namespace kifumill::core
