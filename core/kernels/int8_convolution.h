#pragma once

#include <span>

#include "core/kernels/aligned_vector.h"
#include "core/kernels/convolution_pass.h"
#include "core/kernels/kernel_path.h"

// 3x3 convolution with stride 1 and SAME padding, of unsigned bytes by signed bytes. A byte b of a
// channel whose step is s stands for b * s. Images have PadChannels() bytes, or floats, a pixel.

namespace kifumill::core {

// Output channels are computed this many at a time, and then the rest.
inline constexpr int64_t kInt8Block = 2 * kChannelMultiple;
// The fast kernel is specialized for the widths of Go boards.
inline constexpr int kMinInt8Width = 5;
inline constexpr int kMaxInt8Width = 19;

struct Int8Filter {
  // Rounds HWIO `hwio`, with the input's steps folded in, to one scale for each output channel.
  Int8Filter(std::span<const float> hwio, std::span<const float> input_steps, int64_t outputs);

  int64_t input_groups;  // Of 4 channels.
  int64_t padded_inputs;
  int64_t padded_outputs;
  // [block of 32 outputs][tap row][input group][tap column][output][4 inputs].
  AlignedVector<int8_t> weights;
  AlignedVector<float> scales;
};

// Either or both.
struct Int8Output {
  float* floats = nullptr;
  uint8_t* bytes = nullptr;              // Rounded to nearest, and saturated.
  const float* inverse_steps = nullptr;  // For the bytes.
};

// Whether `path` has a fast kernel on this CPU. Without one, a plain loop gives the same results.
bool HasFastInt8(KernelPath path);

// The epilogue must have a bias.
void ConvolveInt8(KernelPath path, const Int8Filter& filter, Images images, const uint8_t* input,
                  const Epilogue& epilogue, const Int8Output& output);

void ConvolveVnni(const Int8Filter& filter, Images images, const uint8_t* input,
                  const Epilogue& epilogue, const Int8Output& output);

}  // namespace kifumill::core
