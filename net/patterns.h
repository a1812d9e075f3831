#pragma once

#include "core/variable_store.h"

namespace kifumill::net {

// One row for each way to fill the 3x3 square around a point in the middle, on one of four sides
// and in one of four corners.
inline constexpr int64_t kNumPatterns = 19683 + 4 * 729 + 4 * 81;
inline constexpr const char* kPatternTableName = "pattern_embeddings";

// [batch, size, size]: the int32 row of each point's pattern, from NHWC planes.
core::Value PatternRows(const core::Value& planes);

// [batch, size, size, width]: those rows of a table. A step touches few of them, so the table's
// gradient is sparse, and it is partitioned by rows.
core::Value EmbedPatterns(const core::VariableScope& scope, const core::Value& planes,
                          int64_t width, int partitions);

}  // namespace kifumill::net
