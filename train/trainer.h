#pragma once

#include <mutex>
#include <stop_token>

#include "base/heartbeat.h"
#include "monitor/metric.h"
#include "net/compiled_model.h"
#include "store/owner.h"
#include "train/growth.h"
#include "train/step_log.h"
#include "train/supply.h"

namespace kifumill::train {

struct TrainerOptions {
  LearnerOptions learner = {};
  // Of a new network, and what a Minigo checkpoint does not record.
  net::Architecture architecture = {};
  float komi = go::kDefaultKomi;
  // Where to start if the run has not been trained yet; see FindStart.
  Path checkpoint = {};
  // If there is none: a model to begin with, in place of random weights. See net::Thaw.
  std::shared_ptr<const net::Model> first_model = {};
  SupplyOptions supply = {};
  int64_t steps_per_model = 200;
  // Models come at least this fraction of all steps apart. A young network changes quickly and an
  // old one slowly, and each model is a folder more to list.
  double model_spacing = 0;
  GrowthOptions growth = {};
  int keep_checkpoints = 5;
  double max_loss_ratio = 1.5;  // See IsFarWorse; 0 publishes any model.

  net::Network FirstNetwork() const;
  // How many steps the model after this step is due to have.
  int64_t StepsPerModelAt(int64_t step) const {
    return std::max(steps_per_model,
                    static_cast<int64_t>(model_spacing * static_cast<double>(step)));
  }
};

// A model whose checkpoint is saved, and which may yet be published.
struct Candidate {
  store::HistoryEntry entry;
  std::string file;  // The contents of its .minigo file.
  std::shared_ptr<const net::CompiledModel> model = {};
};

// Trains on a run's chunks and publishes its models. A run without models gets its first at once.
class Trainer {
 public:
  // `owner` must outlive it.
  Trainer(TrainerOptions options, store::RunOwner& owner);

  // Reads new chunks, and returns how many steps the ratio now allows.
  int64_t Refresh();
  // Up to as many as Refresh allowed. `threads_for` is asked before each, with the steps that are
  // left, how many of the learner's threads may work on it.
  void Train(int64_t steps, const std::stop_token& stop = {},
             const std::function<int(int64_t)>& threads_for = {});
  // Saves a checkpoint under the next number, and validates it on the window's holdout games.
  // Throws Diverged, and saves nothing, if the model is not finite or far worse than the last.
  Candidate Checkpoint();
  // Records the candidate in the history and, if its entry says so, publishes it.
  void Publish(const Candidate& candidate);

  // All of the above in turn, for `steps` (0 is no limit) or until `stop`. What is trained by then
  // is published too. Throws if it waits for chunks and only unusable ones come. `judge` sees each
  // candidate before it is published.
  Summary Follow(int64_t steps, const std::stop_token& stop,
                 const std::function<void(Candidate&)>& judge = {});

  int64_t global_step() { return learner_->global_step(); }
  int64_t steps_per_model() { return options_.StepsPerModelAt(learner_->global_step()); }
  // Until the next Train, which may add a block.
  const net::Architecture& architecture() const { return learner_->architecture(); }
  const ChunkFollower& chunks() const { return supply_->chunks(); }
  int64_t examples_seen() const { return supply_->examples_seen(); }

  // These two may be called from any thread. The trouble is empty while it can do its work.
  monitor::Metrics Metrics() const;
  std::string Trouble() const;

 private:
  void Begin();
  void LoadLastModel();
  // `steps` is how many went into it since the last one.
  void Assess(Candidate& candidate, int64_t steps);
  // Shows other threads that it is alive, and how far it has got.
  void Report();

  const TrainerOptions options_;
  store::RunOwner& owner_;
  const store::RunDirectory& run_;
  std::unique_ptr<Learner> learner_;
  std::optional<Supply> supply_;
  std::shared_ptr<const net::CompiledModel> last_model_;
  StepLog log_;
  int64_t published_ = 0;

  Heartbeat heartbeat_;
  mutable std::mutex mutex_;
  struct Readings {
    int64_t step = 0;
    int64_t examples = 0;
    int64_t models = 0;
    int64_t skipped = 0;
    std::string trouble = {};
  } readings_;
};

}  // namespace kifumill::train
