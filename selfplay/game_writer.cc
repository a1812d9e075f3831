#include "selfplay/game_writer.h"

#include <ctime>
#include <utility>

namespace kifumill::selfplay {
namespace {

constexpr size_t kMaxQueuedGames = 256;

double ThreadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

GameWriter::GameWriter(OutputOptions options, std::string worker, FileSystem& fs)
    : filer_(std::move(options), std::move(worker), fs),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void GameWriter::Submit(GameLog game) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || queue_.size() < kMaxQueuedGames; });
  if (failure_) std::rethrow_exception(failure_);
  queue_.push_back(std::move(game));
  changed_.notify_all();
}

void GameWriter::Flush() {
  std::unique_lock lock(mutex_);
  const int64_t mine = ++flushes_asked_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return failure_ || flushes_done_ >= mine; });
  if (failure_) std::rethrow_exception(failure_);
}

void GameWriter::ThrowIfFailed() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

int64_t GameWriter::files_of(const std::string& model) {
  std::unique_lock lock(mutex_);
  // Only for the present batch: a busy writer may never be idle.
  changed_.wait(lock, [&, batch = batches_begun_] { return batches_done_ >= batch; });
  return files_.contains(model) ? files_.at(model) : 0;
}

double GameWriter::busy_seconds() const {
  const std::scoped_lock lock(mutex_);
  return busy_seconds_;
}

int64_t GameWriter::bytes_written() const {
  const std::scoped_lock lock(mutex_);
  return bytes_written_;
}

void GameWriter::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && !failure_) {
    changed_.wait_for(lock, stop, std::chrono::seconds(1),
                      [&] { return !queue_.empty() || flushes_asked_ > flushes_done_; });
    const std::vector<GameLog> games = std::exchange(queue_, {});
    const int64_t asked = flushes_asked_;
    const bool flush = asked > flushes_done_;
    ++batches_begun_;
    lock.unlock();
    std::exception_ptr failure;
    std::vector<std::string> models;
    try {
      models = filer_.File(games, flush);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = std::move(failure);
    for (const std::string& model : models) ++files_[model];
    ++batches_done_;
    flushes_done_ = asked;
    busy_seconds_ = ThreadCpuSeconds();
    bytes_written_ = filer_.bytes_written();
    changed_.notify_all();
  }
}

}  // namespace kifumill::selfplay
