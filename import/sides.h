#pragma once

#include <unordered_set>

#include "import/import.h"

namespace kifumill::importer {

// Which families an import holds out. One that an earlier import has put on a side stays there,
// whatever the seed and the fraction are now, or it would be on both.
class Sides {
 public:
  // Reads the earlier imports, as far as they could change anything.
  explicit Sides(const ImportOptions& options);

  bool IsHeldOut(uint64_t family) const;

 private:
  uint64_t seed_;
  double fraction_;
  std::unordered_set<uint64_t> held_out_;
  std::unordered_set<uint64_t> for_training_;
};

}  // namespace kifumill::importer
