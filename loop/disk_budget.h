#pragma once

#include "gather/gatherer.h"

namespace kifumill::loop {

// If the run directory has more than `max_bytes`, removes all that belongs to its oldest models:
// games, chunks, holdout games, SGF and the model file. It keeps the newest `keep_examples` in
// chunks, games not yet gathered, and the first, the newest and the last rated model, so it may
// stay over the budget.
void KeepToBudget(gather::Gatherer& gatherer, int64_t max_bytes, int64_t keep_examples);

}  // namespace kifumill::loop
