#pragma once

#include "gather/options.h"
#include "gather/pass/scan.h"

// Which of a run's games a pass goes for, and what they must be like.

namespace kifumill::gather {

struct Intake {
  struct Model {
    std::string name;
    // False for one that is too old. What it holds is flushed, since no more will join it.
    bool takes_new;
  };
  std::vector<Model> models;  // Oldest first.
  std::vector<Error> unlisted;
  int64_t left_out = 0;
  int64_t left_out_unasked = 0;
};

// Scans the run, at least to `depth`, and applies the limits on the models' age.
Intake TakeIn(const Options& options, Ledger& ledger, StampRule rule, ScanDepth depth,
              const Workspace& workspace);

// The ledger's, or else that of the options, or else of the chunks, or else of most games that
// wait.
std::optional<preprocessing::ExampleShape> ShapeOfRun(const Options& options, Ledger& ledger);

}  // namespace kifumill::gather
