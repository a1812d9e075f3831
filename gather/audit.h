#pragma once

#include "base/error.h"
#include "gather/options.h"

namespace kifumill::gather {

struct AuditReport {
  // The games in chunks, whole or in part, and the chunks. Pruned ones are counted apart.
  int64_t gathered_files = 0;
  int64_t gathered_examples = 0;
  int64_t chunks = 0;
  int64_t chunk_examples = 0;
  int64_t pruned_files = 0;
  int64_t pruned_chunks = 0;
  // Files with examples in no chunk yet, and those that gather has found unusable.
  int64_t waiting_files = 0;
  int64_t skipped_files = 0;
  // Each names a file and how it disagrees. Empty if all is well.
  std::vector<Error> problems = {};
  // Games that no later pass will take, although nobody asked for that.
  std::vector<Error> stranded = {};
};

// Reads every gathered game and every chunk, and checks that they hold the same multiset of
// examples, each file the one that the ledger recorded. Without a ledger, as in a run of Minigo's,
// meta.txt says what is gathered. It also reads the games that wait, as a pass with these options
// would. It takes no lock, so gather may be running.
AuditReport Audit(const Options& options);

}  // namespace kifumill::gather
