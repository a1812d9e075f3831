#pragma once

#include <deque>

#include "base/progress.h"
#include "gather/activity.h"
#include "gather/chunks/shuffler.h"
#include "gather/ledger/commit.h"
#include "gather/options.h"
#include "gather/pass/game_reader.h"
#include "gather/pass/pass_memory.h"

namespace kifumill::gather {

// One pass over a run: finds the new games, and makes a batch of chunks for each model.
//
// Examples that are held back stay where they are, in their games, and the ledger counts how many
// of a game's are taken. So there is no buffer to lose, and at most one game a model is split.
class Pass {
 public:
  // Without `flush`, examples wait until they fill a chunk or reach the age limit.
  Pass(const Options& options, bool flush, Ledger& ledger, const Workspace& workspace,
       PassMemory& memory);

  // The ledger must be recovered before, and afterwards too if the pass failed or was stopped.
  Summary Run(ScanDepth depth);

  const std::vector<Arrival>& arrivals() const { return arrivals_; }

 private:
  void GatherModels(ScanDepth depth);
  void GatherModel(const std::string& model, bool take_new);
  // Takes the last of `games` out of that list, and enters them as held.
  void HoldNewest(const std::string& model, std::vector<GameRow>& games);
  // Reads the games on all threads, a wave at a time. `use` sees each wave, in which game i was
  // read by readers_[i].
  void ReadGames(std::vector<GameRow> games, Batch& batch,
                 const std::function<void(std::span<GameRow>)>& use);
  void Note(GameRow game, const Reading& reading, Batch& batch);
  // How many examples of `held`, from the oldest, should go into chunks now with `others`.
  int64_t DueExamples(std::span<const GameRow> held, int64_t others) const;
  // Of all that is in `whole`, and what is due of `held`.
  void MakeChunks(std::vector<GameRow> whole, std::vector<GameRow> held, Batch& batch);
  void Feed(std::span<GameRow> wave, int64_t& quota, Shuffler& shuffler);
  void Commit(const Batch& batch);

  const Options& options_;
  const bool flush_;
  Ledger& ledger_;
  const Workspace& workspace_;
  PassMemory& memory_;
  Committer committer_;
  std::deque<GameReader> readers_;
  Progress progress_;

  std::vector<Arrival> uncommitted_arrivals_;
  std::vector<Arrival> arrivals_;
  Summary summary_;
};

}  // namespace kifumill::gather
