#pragma once

#include "gather/ledger/ledger.h"

namespace kifumill::gather {

struct PruneLimits {
  // For gathered games and chunks together.
  int64_t max_bytes = 0;
  // A model stays whole if its chunks hold any of this many newest examples.
  int64_t keep_examples = 0;
};

struct PruneSummary {
  std::vector<std::string> models = {};  // Oldest first.
  int64_t freed_bytes = 0;
  int64_t remaining_bytes = 0;  // Over the limit if the rest must be kept.
};

// Marks the gathered games and the chunks of the oldest models for removal, until the rest is
// within the limits. What another program gathered is neither counted nor touched.
PruneSummary MarkForPruning(Ledger& ledger, const PruneLimits& limits);

}  // namespace kifumill::gather
