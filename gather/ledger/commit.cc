#include "gather/ledger/commit.h"

#include <set>

#include <glog/logging.h>

#include "base/error.h"
#include "gather/ledger/gathered_list.h"

namespace kifumill::gather {

Path StagingFolder(const RunDirectory& run) { return run.chunks() / ".staging"; }

Path StagedPath(const RunDirectory& run, std::string_view chunk_name) {
  return StagingFolder(run) / fmt::format("{}.staged", chunk_name);
}

void Committer::Recover() {
  // What frees space comes first, since a full disk may be why we are here.
  RemoveUncommitted();
  FinishPruning();
  Publish();
  fs_.Remove(StagingFolder(run_));
}

int64_t Committer::Begin() {
  fs_.CreateDirectory(StagingFolder(run_));
  return fs_.Stat(StagingFolder(run_)).value_or(FileInfo{}).changed_micros;
}

void Committer::Commit(const Batch& batch) {
  if (!batch.chunks.empty()) {
    fs_.SyncDirectory(StagingFolder(run_));
    fs_.SyncDirectory(run_.chunks());
  }
  ledger_.Transaction([&] {
    for (const ChunkRow& chunk : batch.chunks) ledger_.Save(chunk);
    for (const GameRow& game : batch.games) ledger_.Save(game);
    for (const GameRow& game : batch.gone) ledger_.Forget(game);
    if (batch.tally.games > 0) ledger_.AddTally(batch.model, batch.tally);
  });
  Publish();
}

void Committer::Publish() {
  const std::vector<ChunkRow> chunks = ledger_.Chunks(State::kCommitted);
  for (const ChunkRow& chunk : chunks) {
    const Path staged = StagedPath(run_, chunk.name);
    const Path visible = run_.chunks() / chunk.name;
    if (fs_.Stat(staged)) {
      fs_.Rename(staged, visible);
    } else if (!fs_.Stat(visible)) {
      LOG(WARNING) << visible.string() << ": this chunk was committed, but has been removed";
    }
  }
  if (!chunks.empty()) fs_.SyncDirectory(run_.chunks());

  AdoptGatheredList(run_, ledger_, fs_);
  const std::vector<GameRow> games = ledger_.Games(State::kCommitted);
  if (chunks.empty() && games.empty()) return;
  const int64_t list_bytes = AppendToGatheredList(run_, games, fs_);
  ledger_.Transaction([&] {
    ledger_.MoveChunks(State::kCommitted, State::kDone);
    ledger_.MoveGames(State::kCommitted, State::kDone);
    ledger_.SetListBytes(list_bytes);
  });
}

void Committer::FinishPruning() {
  std::set<Path> folders;
  const auto remove = [&](const Path& path) {
    fs_.Remove(path);
    folders.insert(path.parent_path());
  };
  for (const GameRow& game : ledger_.Games(State::kPruning)) remove(run_.selfplay() / game.path);
  for (const ChunkRow& chunk : ledger_.Chunks(State::kPruning)) remove(run_.chunks() / chunk.name);
  if (folders.empty()) return;
  for (const Path& folder : folders) {
    if (fs_.Stat(folder)) fs_.SyncDirectory(folder);
  }
  ledger_.Transaction([&] {
    ledger_.MoveGames(State::kPruning, State::kPruned);
    ledger_.MoveChunks(State::kPruning, State::kPruned);
  });
}

void Committer::RemoveUncommitted() {
  std::set<Path> committed;
  for (const ChunkRow& chunk : ledger_.Chunks(State::kCommitted)) {
    committed.insert(StagedPath(run_, chunk.name));
  }
  for (const DirectoryEntry& entry : fs_.List(StagingFolder(run_))) {
    const Path path = StagingFolder(run_) / entry.name;
    if (!committed.contains(path)) fs_.Remove(path);
  }
}

}  // namespace kifumill::gather
