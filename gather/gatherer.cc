#include "gather/gatherer.h"

#include <glog/logging.h>

#include "base/files.h"
#include "gather/pass/pass.h"

namespace kifumill::gather {
namespace {

constexpr int kLatestGames = 8;

constexpr int kShownModels = 500;
// A pass shows a sign of life for each folder and each few files.
constexpr Seconds kMaxPassSilence{30};

std::unique_ptr<HeldLock> LockForGathering(const store::RunDirectory& run) {
  return Lock(run.gather_lock(), "another gather is running on this directory", run.fs());
}

}  // namespace

void CheckLedger(const store::RunDirectory& run, const std::optional<store::RecordForm>& form) {
  if (run.fs().Stat(run.ledger()).value_or(FileInfo{}).size == 0) return;
  const auto shape = Ledger(run.ledger(), /*create=*/false).Shape();
  if (!shape || !form || *shape == form->shape) return;
  throw Error(
      run.chunks(),
      fmt::format(
          "these chunks are {0}x{0} with {1} planes, but the run's network takes {2}x{2} with {3}. "
          "Move this folder away, and the games that fit are gathered afresh",
          shape->board_size, shape->planes, form->shape.board_size, form->shape.planes));
}

void CheckNoGatherer(const store::RunDirectory& run) {
  if (run.fs().Stat(run.gather_lock())) LockForGathering(run);
}

void SetChunksAside(const store::RunDirectory& run, const Path& folder) {
  const std::unique_ptr<HeldLock> lock = LockForGathering(run);
  RenameToNew(run.chunks(), folder, run.fs());
  run.fs().SyncDirectory(FolderOf(folder));
}

Gatherer::Gatherer(Options options)
    : options_(std::move(options)),
      pool_(options_.threads),
      lock_(LockForGathering(options_.run)),
      ledger_(options_.run.ledger(), /*create=*/true) {
  // Whoever made the folders may have died before their names were durable.
  options_.run.fs().SyncDirectory(FolderOf(options_.run.chunks()));
  options_.run.fs().SyncDirectory(options_.run.base());
  ledger_.StartEpoch();
  if (options_.recalls_activity) activity_.Recall(ledger_, UnixMicros());
}

Summary Gatherer::Flush(const std::stop_token& stop) {
  // So few take no time to list.
  constexpr int64_t kFewGames = 5000;
  const bool is_small = ledger_.CountGames(kFewGames) < kFewGames;
  return RunPass(true, is_small ? ScanDepth::kEverything : ScanDepth::kChanged, stop);
}

Summary Gatherer::FlushRecent(const std::stop_token& stop) {
  return RunPass(true, FrequentDepth(), stop);
}

Summary Gatherer::Poll(const std::stop_token& stop) {
  return RunPass(false, FrequentDepth(), stop);
}

ScanDepth Gatherer::FrequentDepth() {
  constexpr int64_t kFullScanIntervalMicros = 5'000'000;
  const int64_t now = UnixMicros();
  if (passes_ > 0 && std::abs(now - last_full_scan_micros_) < kFullScanIntervalMicros) {
    return ScanDepth::kRecent;
  }
  last_full_scan_micros_ = now;
  return passes_ == 0 ? ScanDepth::kEverything : ScanDepth::kChanged;
}

void Gatherer::Retune(const Options& options) {
  options_.form = options.form;
  options_.examples_per_chunk = options.examples_per_chunk;
  options_.max_chunk_age = options.max_chunk_age;
}

std::string Gatherer::Trouble() const {
  if (const Seconds silence = heartbeat_.silence(); silence > kMaxPassSilence) {
    return fmt::format("a pass has not moved for {}", FormatDuration(silence.count()));
  }
  return status().error;
}

Prunable Gatherer::FindPrunable(const PruneLimits& limits) {
  Recover();
  return gather::FindPrunable(options_.run, ledger_, limits);
}

void Gatherer::Prune(std::span<const std::string> models) {
  Recover();
  MarkForPruning(options_.run, ledger_, models);
  Recover();
}

Summary Gatherer::RunPass(bool flush, ScanDepth depth, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  const Workspace workspace{options_.run.fs(), pool_, options_.memory_bytes, stop, &heartbeat_};
  heartbeat_.Beat();
  ++passes_;
  std::unique_ptr<PassMemory> memory =
      kept_memory_ ? std::move(kept_memory_) : std::make_unique<PassMemory>();
  Pass pass(options_, flush, ledger_, workspace, *memory);
  try {
    Recover();
    Summary summary = pass.Run(depth);
    Recover();
    Standing standing = ReadStanding(summary);
    summary.seconds = stopwatch.seconds();
    LogNews(summary);
    activity_.RecordPass(summary, pass.arrivals(), std::move(standing), UnixMicros());
    heartbeat_.Rest();
    if (!flush && summary.chunks > 0) kept_memory_ = std::move(memory);
    return summary;
  } catch (const Error& error) {
    activity_.RecordFailure(error.what());
    try {
      Recover();  // Gives the staged files' space back to the workers at once.
    } catch (const Error& again) {
      VLOG(1) << again.what();
    }
    heartbeat_.Rest();
    throw;
  }
}

void Gatherer::Recover() { Committer(options_.run, ledger_).Recover(); }

Standing Gatherer::ReadStanding(Summary& summary) {
  const auto shape = options_.form ? options_.form->shape : ledger_.Shape();
  Standing standing{.examples_per_chunk = options_.examples_per_chunk,
                    .board_size = shape ? shape->board_size : 0,
                    .all = ledger_.TotalTally(),
                    .models = ledger_.Tallies(kShownModels)};
  for (const auto& [model, backlog] : ledger_.Backlogs()) {
    standing.held_files += backlog.held;
    summary.held_examples += backlog.held_examples;
  }
  for (const GameRow& game : ledger_.LatestGames(kLatestGames)) {
    standing.latest_games.push_back(game.path);
  }
  return standing;
}

// A daemon says each thing once.
void Gatherer::LogNews(const Summary& summary) {
  std::set<std::string> skips;
  for (const Error& error : summary.skipped) {
    LOG_IF(WARNING, !logged_skips_.contains(error.what())) << "skipped " << error.what();
    skips.insert(error.what());
  }
  logged_skips_ = std::move(skips);
  LOG_IF(WARNING, summary.left_out > logged_left_out_)
      << "left out " << summary.left_out << " files of models older than the newest "
      << options_.newest_models.value_or(options_.models_to_take_over)
      << "; --newest_models takes more";
  logged_left_out_ = summary.left_out;
}

}  // namespace kifumill::gather
