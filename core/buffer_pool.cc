#include "core/buffer_pool.h"

#include <map>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace kifumill::core {
namespace {

constexpr std::align_val_t kAlignment{64};
// The system's allocator recycles smaller buffers well by itself.
constexpr size_t kMinPooledBytes = 16 << 10;

struct AlignedDelete {
  void operator()(std::byte* memory) const { operator delete(memory, kAlignment); }
};
using Memory = std::unique_ptr<std::byte, AlignedDelete>;

Memory NewMemory(size_t bytes) {
  return Memory(static_cast<std::byte*>(operator new(bytes, kAlignment)));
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
  Memory memory;
  {
    const std::scoped_lock lock(state.mutex);
    auto& bin = state.bins[bytes];
    bin.used = true;
    if (bin.idle.empty()) {
      bin.idle.push_back(NewMemory(bytes));
      ++state.allocations;
    }
    memory = std::move(bin.idle.back());
    bin.idle.pop_back();
  }
  return {memory.release(), [bytes, home = std::weak_ptr(active_pool->state_)](std::byte* buffer) {
            Memory released(buffer);
            if (const auto pool = home.lock()) {
              const std::scoped_lock lock(pool->mutex);
              pool->bins[bytes].idle.push_back(std::move(released));
            }
          }};
}

}  // namespace kifumill::core
