#pragma once

#include "core/kernels/winograd.h"

// ConvolveWinograd with its products in 16-bit integers, for AVX2 without dot products. It takes
// and gives floats, needs no calibration, and no sum can overflow.

namespace kifumill::core {

struct Int16Filter {
  explicit Int16Filter(const WinogradFilter& exact);

  WinogradShape shape;
  int64_t input_pairs;
  // Outputs come in strips of kChannelMultiple, so that the kernel reads both in order.
  AlignedVector<int16_t> weights;  // [strip][patch][patch][input pair][output][2]
  AlignedVector<float> scales;     // [strip][patch][patch][output]
};

// Needs KernelPath::kAvx2, and a bias. No image's result depends on the others.
void ConvolveInt16(const Int16Filter& filter, Images images, const float* input,
                   const Epilogue& epilogue, float* output);

}  // namespace kifumill::core
