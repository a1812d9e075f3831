#pragma once

#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "store/run_directory.h"

namespace kifumill::gather {

struct Options {
  RunDirectory run;
  int64_t examples_per_chunk = 10'000;
  // Games of models before these are left out.
  int newest_models = 50;
  // How long Gatherer::Poll lets an example wait for its chunk to fill.
  Seconds max_chunk_age{600};
  size_t memory_bytes = size_t{1024} << 20;
  int threads = 1;
  uint64_t seed = 0;
};

// What one pass did.
struct Summary {
  int64_t files = 0;  // Those whose last example went into a chunk.
  int64_t examples = 0;
  int64_t chunks = 0;
  int64_t held_examples = 0;  // Waiting for a chunk to fill.
  int64_t left_out = 0;       // Files of models that are too old.
  // All that is unusable now, and how much of it no earlier pass had found.
  std::vector<Error> skipped = {};
  int64_t newly_skipped = 0;
  double seconds = 0;
  bool stopped = false;  // A stop request cut the pass short.
};

}  // namespace kifumill::gather
