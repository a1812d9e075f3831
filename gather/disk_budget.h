#pragma once

#include "gather/gatherer.h"

namespace kifumill::gather {

// Keeps a run directory near a size, by removing all that belongs to its oldest models: games,
// chunks, holdout games, SGF and the model file. It spares the newest `keep_examples` in chunks,
// games not yet gathered, and the first, the newest and the last rated model, so it may stay over.
struct DiskBudget {
  int64_t max_bytes = 0;  // 0 prunes nothing.
  int64_t keep_examples = 0;

  // Measuring a run visits every file, so this does nothing if that would take over a twentieth of
  // the caller's time.
  void Keep(Gatherer& gatherer);

  Stopwatch since_kept = {};
  double seconds_to_keep = 0;
};

}  // namespace kifumill::gather
