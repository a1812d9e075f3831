#pragma once

#include "gather/ledger/ledger.h"
#include "gather/workspace.h"

namespace kifumill::gather {

// For a ledger that is new to a run with chunks: finds the waiting games of `model` whose examples,
// or whose first examples, are in its chunks already, and enters them so. That is how a lost ledger
// or a lost meta.txt doubles nothing. Returns the number of such games.
int64_t RecognizeGatheredGames(const store::RunDirectory& run, const std::string& model,
                               std::span<const Path> chunks, Ledger& ledger,
                               const Workspace& workspace);

}  // namespace kifumill::gather
