#pragma once

namespace kifumill::core {

enum class ConvolutionPass { kForward, kInputGradient, kFilterGradient };

// A batch of NHWC images.
struct Images {
  int count;
  int height;
  int width;
  bool uncached = false;  // Part of a batch too large for the caches, and so worth prefetching.
};

// What a convolution does to its sums before it stores them, in this order.
struct Epilogue {
  const float* bias = nullptr;
  const float* residual = nullptr;  // Laid out like the output.
  bool relu = false;
};

}  // namespace kifumill::core
