#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace kifumill {

// The CPUs that this process may run on, or its control group's quota, rounded up, if that is less.
int AvailableCpus();

[[noreturn]] void FailToStartThread(int64_t number, int threads, const std::exception& cause);

// Threads for loops. The caller works too, so a pool of one starts no thread.
class ThreadPool {
 public:
  // Throws if the system refuses a thread.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  // Calls task(0) to task(count - 1) in any order, and returns when all are done. If a task throws,
  // those not begun are dropped and the first exception is rethrown. A call made while the pool is
  // busy, such as one from a task, runs on the calling thread.
  void ForEach(int64_t count, const std::function<void(int64_t)>& task);

 private:
  void Work(const std::stop_token& stop);
  void RunTasks();
  void Dismiss();

  const std::function<void(int64_t)>* task_ = nullptr;
  int64_t count_ = 0;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> busy_ = false;
  std::atomic<uint32_t> round_ = 0;  // Odd while workers may join in.
  std::atomic<uint32_t> working_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;
};

}  // namespace kifumill
