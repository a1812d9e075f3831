#include "core/partitioner.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace kifumill::core {

std::vector<int64_t> Partitioner::PartSizes(int64_t length) const {
  if (count < 1) Fail("a partitioner needs at least one part, not {}", count);
  const int64_t parts = std::clamp<int64_t>(length, 1, count);
  std::vector<int64_t> sizes(parts, length / parts);
  for (int64_t i = 0; i < length % parts; ++i) ++sizes[i];
  return sizes;
}

Partitioner PartitionerFromEnvironment(int min_count, int axis) {
  const char* setting = std::getenv("KIFUMILL_PARTITIONS");
  if (!setting || Trim(setting).empty()) return {min_count, axis};
  const int count = ParseNumber<int>(Trim(setting)).value_or(0);
  if (count < 1) Fail("KIFUMILL_PARTITIONS must be a positive number, not \"{}\"", setting);
  return {count, axis};
}

}  // namespace kifumill::core
