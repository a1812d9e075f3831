#pragma once

#include "train/chunk_follower.h"

namespace kifumill::train {

struct SupplyOptions {
  WindowOptions window = {};
  // Training samples that each new example earns. 0 never waits for self-play.
  double train_ratio = 4;
  // What a checkpoint from before the running credit was trained under.
  double former_train_ratio = 0;
};

// A run's examples, and how much training they have earned. Each earns at the ratio in force when
// it arrives, so a change of ratio neither owes nor forgives anything for the past.
class Supply {
 public:
  Supply(const store::RunDirectory& run, const net::Architecture& architecture,
         const SupplyOptions& options)
      : options_(options), chunks_(run, architecture, options.window) {}

  // Reads new chunks, and returns how many samples may now be drawn.
  int64_t Refresh();
  // Every shard is taken to draw as many.
  Batch Draw(int batch_size, bool random_symmetry, Random& random);

  const ChunkFollower& chunks() const { return chunks_; }
  int64_t examples_seen() const { return chunks_.examples_seen(); }
  int64_t samples_trained() const { return samples_trained_; }

  std::vector<core::Variable> State() const;
  void Restore(const core::Checkpoint& checkpoint);

 private:
  SupplyOptions options_;
  ChunkFollower chunks_;
  int64_t samples_trained_ = 0;
  int64_t credit_ = 0;
};

}  // namespace kifumill::train
