#pragma once

namespace kifumill::core {

enum class ConvolutionPass { kForward, kInputGradient, kFilterGradient };

// A batch of NHWC images.
struct Images {
  int count;
  int height;
  int width;
};

// What a convolution does to its sums before it stores them, in this order.
struct Epilogue {
  const float* bias = nullptr;
  const float* residual = nullptr;  // Laid out like the output.
  bool relu = false;
};

}  // namespace kifumill::core
