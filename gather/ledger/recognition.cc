#include "gather/ledger/recognition.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "preprocessing/block_reader.h"

namespace kifumill::gather {
namespace {

// The records in a model's chunks that no game has accounted for yet. Both gathers, Minigo's and
// ours, copy records as they are.
class Unaccounted {
 public:
  explicit Unaccounted(const Workspace& workspace) : workspace_(workspace), reader_(workspace.fs) {}

  bool empty() const { return counts_.empty(); }

  void Add(const Path& chunk) {
    ForEachRecord(chunk, [&](std::string_view record) { ++counts_[Fingerprint(record)]; });
  }

  void Subtract(const Path& game) {
    ForEachRecord(game, [&](std::string_view record) { Take(Fingerprint(record)); });
  }

  // Sets how many examples `game` has, and takes as many of its first ones as are here. With
  // `whole`, it takes all or none.
  void Claim(const Path& path, GameRow& game, bool whole) {
    std::vector<uint64_t> claimed;
    game.examples = 0;
    const bool sound = ForEachRecord(path, [&](std::string_view record) {
      if (game.examples++ != game.taken.examples || !Take(Fingerprint(record))) return;
      claimed.push_back(Fingerprint(record));
      game.taken.Add({&record, 1});
    });
    if (sound && (!whole || game.taken.examples == game.examples)) return;
    for (const uint64_t record : claimed) ++counts_[record];
    game.taken = {};
  }

 private:
  bool Take(uint64_t record) {
    const auto found = counts_.find(record);
    if (found == counts_.end()) return false;
    if (--found->second == 0) counts_.erase(found);
    return true;
  }

  // False if the file is missing or damaged, which is for others to report.
  bool ForEachRecord(const Path& path, const std::function<void(std::string_view)>& visit) {
    workspace_.ThrowIfStopped();
    if (workspace_.fs.Stat(path).value_or(FileInfo{}).size == 0) return false;
    try {
      reader_.ReadAll(path, [&](Records block) { std::ranges::for_each(block, visit); });
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kDamaged) throw;
      return false;
    }
  }

  const Workspace& workspace_;
  preprocessing::BlockReader reader_;
  boost::unordered_flat_map<uint64_t, int64_t> counts_;
};

}  // namespace

int64_t RecognizeGatheredGames(const store::RunDirectory& run, const std::string& model,
                               std::span<const Path> chunks, Ledger& ledger,
                               const Workspace& workspace) {
  std::vector<GameRow> waiting = ledger.Games(State::kWaiting, model);
  if (waiting.empty()) return 0;
  Unaccounted records(workspace);
  for (const Path& chunk : chunks) records.Add(chunk);
  for (const GameRow& game : ledger.Games(State::kDone, model)) {
    records.Subtract(run.selfplay() / game.path);
  }
  int64_t recognized = 0;
  // Whole games first: those of other programs may begin with equal records.
  for (const bool whole : {true, false}) {
    for (GameRow& game : waiting) {
      if (game.state != State::kWaiting || records.empty()) continue;
      const Path path = run.selfplay() / game.path;
      records.Claim(path, game, whole);
      if (game.taken.examples == 0) continue;
      game.state = game.taken.examples == game.examples ? State::kCommitted : State::kHeld;
      game.bytes = static_cast<int64_t>(workspace.fs.Stat(path).value_or(FileInfo{}).size);
      ledger.Save(game);
      ++recognized;
    }
  }
  return recognized;
}

}  // namespace kifumill::gather
