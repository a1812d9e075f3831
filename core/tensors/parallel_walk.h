#pragma once

#include "core/device.h"
#include "core/shape.h"

namespace kifumill::core {

// ForEachStrided on the device's threads, which share out the first axis. Visits that differ on
// that axis must not write to the same place.
template <typename Visitor>
void ForEachStridedInParallel(const Shape& shape, const std::vector<int64_t>& strides,
                              Visitor visit) {
  constexpr int64_t kVisitsPerTask = 16384;
  const int64_t count = NumElements(shape);
  if (count <= kVisitsPerTask) return ForEachStrided(shape, strides, visit);
  const int64_t slab = count / shape[0];
  CurrentDevice().ForEachRange(
      shape[0], (kVisitsPerTask + slab - 1) / slab, [&](int64_t begin, int64_t end) {
        Shape part = shape;
        part[0] = end - begin;
        ForEachStrided(
            part, strides,
            [visit, first = begin * slab, origin = begin * strides[0]](
                int64_t index, int64_t offset) { visit(first + index, origin + offset); });
      });
}

}  // namespace kifumill::core
