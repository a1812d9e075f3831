#pragma once

#include "core/tensor.h"

namespace kifumill::core {

// The product of two float matrices, on the current device. The caller has checked the shapes.
Tensor MultiplyMatrices(const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b);

// `x` with its last axis cut, or filled up with zeros, to `channels`.
Tensor WithChannels(const Tensor& x, int64_t channels);

}  // namespace kifumill::core
