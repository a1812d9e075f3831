#pragma once

#include "base/file_lock.h"
#include "store/history.h"
#include "store/run_directory.h"
#include "train/chunk_follower.h"
#include "train/growth.h"
#include "train/step_log.h"

namespace kifumill::train {

struct TrainerOptions {
  RunDirectory run;
  LearnerOptions learner = {};
  // Of a new network, and what a Minigo checkpoint does not record.
  net::Architecture architecture = {};
  // Where to start if the run has not been trained yet. Empty takes the run's own checkpoint, or
  // random weights in an empty run.
  Path checkpoint = {};
  WindowOptions window = {};
  // Training samples for each new example. 0 never waits for self-play.
  double train_ratio = 4;
  int64_t steps_per_model = 200;
  // Models come at least this fraction of all steps apart. A young network changes quickly and an
  // old one slowly, and each model is a folder more to list.
  double model_spacing = 0;
  GrowthOptions growth = {};
  int keep_checkpoints = 5;
};

// A model whose checkpoint is saved, and which may yet be published.
struct Candidate {
  HistoryEntry entry;
  std::string file;  // The contents of its .minigo file.
};

// Trains on a run's chunks and publishes its models. It holds the run's training lock, and resumes
// from the newest checkpoint that is whole. A run without models gets its first one at once.
class Trainer {
 public:
  explicit Trainer(TrainerOptions options);

  // Reads new chunks, and returns how many steps the ratio now allows.
  int64_t Refresh();
  // Up to as many as Refresh allowed.
  void Train(int64_t steps, const std::stop_token& stop = {});
  // Saves a checkpoint under the next number, and validates it on the newest holdout games. Throws,
  // and saves nothing, if a weight or an output is not finite.
  Candidate Checkpoint();
  // Records the candidate in the history and, if its entry says so, publishes it.
  void Publish(const Candidate& candidate);

  // All of the above in turn, for `steps` (0 is no limit) or until `stop`. What is trained by then
  // is published too.
  Summary Follow(int64_t steps, const std::stop_token& stop);

  // How many steps the next model is due to have.
  int64_t steps_per_model();
  // Until the next Train, which may add a block.
  const net::Architecture& architecture() const { return learner_->architecture(); }
  int64_t examples_seen() const { return chunks_->examples_seen(); }

 private:
  void Start();
  void StartFrom(const Path& prefix, bool resume);
  void Grow();

  const TrainerOptions options_;
  FileLock lock_;
  std::unique_ptr<Learner> learner_;
  std::optional<ChunkFollower> chunks_;
  StepLog log_;
  int64_t samples_trained_ = 0;
};

}  // namespace kifumill::train
