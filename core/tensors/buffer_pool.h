#pragma once

#include <cstddef>
#include <memory>

namespace kifumill::core {

// Uninitialized memory on a cache line's boundary, from this thread's active pool if it has one.
std::shared_ptr<std::byte> AllocateBuffer(size_t bytes);

// Keeps released buffers for the next request of their size, the most recent first, since that one
// is still in the cache. Buffers may outlive the pool and be released on any thread.
class BufferPool {
 public:
  BufferPool();

  // Makes a pool the active one. At its end, idle buffers that it never handed out are freed, so a
  // pool holds no more than its last use needed.
  class Scope {
   public:
    explicit Scope(const BufferPool& pool);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const BufferPool* outer_;
  };

  // How many buffers had to come from the system.
  size_t allocations() const;

 private:
  friend std::shared_ptr<std::byte> AllocateBuffer(size_t bytes);
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kifumill::core
