#pragma once

#include "gather/options.h"
#include "selfplay/options.h"
#include "tests/simulation/oracle.h"
#include "train/trainer.h"

// The product's own worker, gatherer and trainer, cut into turns so that one thread can run them.

namespace kifumill::simulation {

// A living process. An Error that leaves its constructor or a turn ends it, as it would the
// program.
class Process {
 public:
  virtual ~Process() = default;
  // False if it met a fault and lives on.
  virtual bool TakeTurn() = 0;
  // What it does on SIGTERM.
  virtual void Stop() {}
};

// The settings of one simulated run: tiny, so that it makes many files and models in no time.
struct Recipe {
  Recipe(const store::RunDirectory& run, Random& random);

  selfplay::Options worker;
  gather::Options gather;
  train::TrainerOptions trainer;
  // Set if the run is pruned.
  std::optional<int64_t> kept_examples;
};

std::unique_ptr<Process> StartWorker(const Recipe& recipe, Oracle& oracle);
std::unique_ptr<Process> StartGatherer(const Recipe& recipe, Oracle& oracle);
std::unique_ptr<Process> StartTrainer(const Recipe& recipe, Oracle& oracle);

}  // namespace kifumill::simulation
