#include "gather/gatherer.h"

#include <glog/logging.h>

#include "base/files.h"
#include "gather/pass/pass.h"

namespace kifumill::gather {
namespace {

constexpr int kLatestGames = 8;

Path PreparedLedgerPath(const RunDirectory& run, FileSystem& fs) {
  CreateDirectories(run.chunks(), fs);
  return LedgerPath(run);
}

}  // namespace

Gatherer::Gatherer(Options options, FileSystem& fs)
    : options_(std::move(options)),
      fs_(fs),
      lock_(options_.run.chunks() / "gather.lock", "another gather is running on this directory"),
      ledger_(PreparedLedgerPath(options_.run, fs), /*create=*/true),
      pool_(options_.threads) {}

Summary Gatherer::Flush(const std::stop_token& stop) { return RunPass(true, stop); }

Summary Gatherer::Poll(const std::stop_token& stop) { return RunPass(false, stop); }

PruneSummary Gatherer::Prune(const PruneLimits& limits) {
  Recover();
  PruneSummary summary = MarkForPruning(ledger_, limits);
  Recover();
  return summary;
}

Summary Gatherer::RunPass(bool flush, const std::stop_token& stop) {
  const Stopwatch stopwatch;
  const Workspace workspace{fs_, pool_, options_.memory_bytes, stop};
  std::unique_ptr<PassMemory> memory =
      kept_memory_ ? std::move(kept_memory_) : std::make_unique<PassMemory>();
  Pass pass(options_, flush, ledger_, workspace, *memory);
  try {
    Recover();
    Summary summary = pass.Run();
    Recover();
    Standing standing = ReadStanding(summary);
    summary.seconds = stopwatch.seconds();
    LogNews(summary);
    activity_.RecordPass(summary, pass.arrivals(), std::move(standing), UnixMicros());
    if (!flush && summary.chunks > 0) kept_memory_ = std::move(memory);
    return summary;
  } catch (const Error& error) {
    activity_.RecordFailure(error.what());
    try {
      Recover();  // Gives the staged files' space back to the workers at once.
    } catch (const Error& again) {
      VLOG(1) << again.what();
    }
    throw;
  }
}

void Gatherer::Recover() { Committer(options_.run, ledger_, fs_).Recover(); }

Standing Gatherer::ReadStanding(Summary& summary) {
  Standing standing{.models = ledger_.Tallies()};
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
      << options_.newest_models << "; --newest_models takes more";
  logged_left_out_ = summary.left_out;
}

}  // namespace kifumill::gather
