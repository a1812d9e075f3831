#pragma once

#include "core/kernels/kernel_path.h"

namespace kifumill::core {

// c = a * b. Both b (depth by columns) and c (rows by columns) are dense and row-major, with
// `columns` a multiple of kChannelMultiple. Free strides let a be transposed.
struct Gemm {
  const float* a;
  int64_t a_row_stride;
  int64_t a_depth_stride;
  const float* b;
  float* c;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  const float* bias = nullptr;  // If set, added to each row.
  bool accumulate = false;      // Adds to what c holds, instead of the bias.
};

void Multiply(KernelPath path, const Gemm& gemm);

}  // namespace kifumill::core
