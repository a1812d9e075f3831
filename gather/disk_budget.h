#pragma once

#include "base/clock.h"
#include "gather/gatherer.h"

namespace kifumill::gather {

// Keeps a run directory near a size, by removing all that belongs to its oldest models: games,
// chunks, holdout games, SGF, folders and the model file. Old TensorBoard events go too. It spares
// what `limits` do, the imported holdout, and the first, the newest and the last rated model, so it
// may stay over.
struct DiskBudget {
  int64_t max_bytes = 0;  // 0 prunes nothing.
  PruneLimits limits = {};

  // Measuring a run visits every file, so this does nothing if that would take over a twentieth of
  // the caller's time, unless the disk is nearly full.
  void Keep(Gatherer& gatherer);

  // On a full disk not even the ledger can be written. This removes those of the files that it does
  // not list, and so makes room for a Gatherer. The next Keep prunes the rest of the same models.
  void MakeRoom(const store::RunDirectory& run);

  Stopwatch since_kept = {};
  double seconds_to_keep = 0;
  bool has_warned = false;
  bool disk_was_full = false;
};

}  // namespace kifumill::gather
