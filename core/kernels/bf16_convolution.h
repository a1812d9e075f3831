#pragma once

#include <cstdint>

#include "core/kernels/convolution_pass.h"

namespace kifumill::core {

// One pass of a 3x3 convolution with stride 1 and SAME padding, on the calling thread. Operands are
// rounded to bfloat16 and summed in float. Images are NHWC without padded channels, the filter is
// HWIO, and the operand that the pass computes is ignored. Needs SupportsBf16().
void ConvolveBf16(ConvolutionPass pass, Images images, int64_t inputs, int64_t outputs,
                  const float* input, const float* filter, const float* output_gradient,
                  float* result);

}  // namespace kifumill::core
