#include "base/thread_pool.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/cpu_quota.h"
#include "base/error.h"
#include "base/platform.h"

namespace kifumill {
namespace {

// A training step is hundreds of short loops, and waking a sleeping thread costs as much as one of
// them. So wait awake for a moment first, and without yielding: on a busy machine that would give
// away a whole time slice at every loop.
uint32_t AwaitChange(const std::atomic<uint32_t>& value, uint32_t old) {
  constexpr double kAwakeSeconds = 200e-6;
  for (const Stopwatch waited; value == old && waited.seconds() < kAwakeSeconds;) {
  }
  value.wait(old);
  return value;
}

}  // namespace

int AvailableCpus() {
  const double cpus =
      platform::CpusInAffinity().value_or(std::max(1U, std::thread::hardware_concurrency()));
  return static_cast<int>(std::min(cpus, std::ceil(CpuQuota().value_or(cpus))));
}

void FailToStartThread(int64_t number, int threads, const std::exception& cause) {
  Fail("cannot start thread {} of {}: {}; ask for fewer --threads", number, threads, cause.what());
}

ThreadPool::ThreadPool(int threads) {
  workers_.reserve(threads);
  try {
    while (size() < threads) {
      workers_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
    }
  } catch (const std::exception& error) {
    // No destructor will run, and the workers so far would sleep through their joining.
    Dismiss();
    FailToStartThread(size() + 1, threads, error);
  }
}

ThreadPool::~ThreadPool() { Dismiss(); }

void ThreadPool::Dismiss() {
  for (std::jthread& worker : workers_) worker.request_stop();
  round_ += 2;
  round_.notify_all();
}

void ThreadPool::ForEach(int64_t count, const std::function<void(int64_t)>& task) {
  if (count <= 1 || workers_.empty() || busy_.exchange(true)) {
    for (int64_t i = 0; i < count; ++i) task(i);
    return;
  }
  task_ = &task;
  count_ = count;
  next_ = 0;
  ++round_;
  round_.notify_all();
  RunTasks();
  // A worker that has not come by now, perhaps for want of a CPU, is not waited for.
  ++round_;
  for (uint32_t left = working_; left != 0;) left = AwaitChange(working_, left);

  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  busy_ = false;
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::Work(const std::stop_token& stop) {
  for (uint32_t round = round_; !stop.stop_requested(); round = AwaitChange(round_, round)) {
    if (round % 2 == 0) continue;
    ++working_;
    if (round_ == round) RunTasks();
    --working_;
    working_.notify_one();
  }
}

void ThreadPool::RunTasks() {
  try {
    for (int64_t i = next_++; i < count_; i = next_++) (*task_)(i);
  } catch (...) {
    next_ = count_;
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace kifumill
