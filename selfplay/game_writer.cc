#include "selfplay/game_writer.h"

#include <ctime>
#include <utility>

#include "base/compression.h"
#include "selfplay/game_files.h"
#include "store/run_directory.h"

namespace kifumill::selfplay {
namespace {

constexpr size_t kMaxQueuedGames = 256;
// Games are read once, by gather, so speed counts for more than size.
constexpr int kCompressionLevel = 1;

double ThreadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

GameWriter::GameWriter(OutputOptions options, std::string worker, FileSystem& fs)
    : options_(std::move(options)),
      worker_(std::move(worker)),
      fs_(fs),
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

int64_t GameWriter::files_of(const std::string& model) const {
  const std::scoped_lock lock(mutex_);
  return files_.contains(model) ? files_.at(model) : 0;
}

double GameWriter::busy_seconds() const {
  const std::scoped_lock lock(mutex_);
  return busy_seconds_;
}

void GameWriter::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && !failure_) {
    changed_.wait_for(lock, stop, std::chrono::seconds(1),
                      [&] { return !queue_.empty() || flushes_asked_ > flushes_done_; });
    const std::vector<GameLog> games = std::exchange(queue_, {});
    const int64_t asked = flushes_asked_;
    const bool flush = asked > flushes_done_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      Write(games, flush);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = std::move(failure);
    flushes_done_ = asked;
    busy_seconds_ = ThreadCpuSeconds();
    changed_.notify_all();
  }
}

void GameWriter::Write(const std::vector<GameLog>& games, bool flush) {
  FileBatch batch(fs_);
  for (const GameLog& game : games) {
    const std::string name = UniqueName();
    if (!options_.sgf_dir.empty()) {
      const Path folder = ExpandModel(options_.sgf_dir, game.model);
      if (game.clean_sgf) batch.Add(folder / "clean" / (name + ".sgf"), SgfOf(game, name, false));
      if (game.full_sgf) batch.Add(folder / "full" / (name + ".sgf"), SgfOf(game, name, true));
    }
    OpenFile& file = open_.try_emplace({game.model, game.holdout}, OpenFile{name}).first->second;
    AppendExamples(game, worker_, file.records);
    if (++file.games == options_.games_per_file) Close(game.model, game.holdout, batch);
  }
  for (auto next = open_.begin(); next != open_.end();) {
    const auto [model, holdout] = next->first;
    const bool overdue = (next++)->second.age.seconds() > options_.max_file_age.count();
    if (flush || overdue) Close(model, holdout, batch);
  }
  batch.Commit();
}

void GameWriter::Close(const std::string& model, bool holdout, FileBatch& batch) {
  const OpenFile file = std::move(open_.extract({model, holdout}).mapped());
  const Path folder = ExpandModel(holdout ? options_.holdout_dir : options_.output_dir, model);
  batch.Add(folder / (file.name + std::string(kRecordExtension)),
            ZlibCompress(file.records, kCompressionLevel));
  const std::scoped_lock lock(mutex_);
  ++files_[model];
}

}  // namespace kifumill::selfplay
