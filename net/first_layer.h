#pragma once

#include "net/layer_maker.h"

// The network's first layer: a 3x3 convolution or, with Architecture::pattern_embedding, a 1x1 one
// plus a row of a table for each point's 3x3 pattern of stones.

namespace kifumill::net {

inline constexpr std::string_view kPatternTableName = "pattern_embeddings";

// [batch, size, size, conv_width], from NHWC planes, before the activation.
core::Value FirstLayer(LayerMaker& layers, const core::Value& planes, int partitions);

int64_t FirstLayerWeights(const Architecture& architecture);

// Whether a step meets only a few rows of this variable, so that its gradient is sparse.
bool IsLookupTable(std::string_view variable_name);

// [batch, size, size]: the int32 row of each point's pattern, from NHWC planes.
core::Value PatternRows(const core::Value& planes);

}  // namespace kifumill::net
