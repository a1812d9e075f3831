// Rounding and packing of int8 filters, and the convolution as a plain loop over that packing.

#include "core/kernels/int8_convolution.h"

#include <algorithm>
#include <cmath>

namespace kifumill::core {
namespace {

constexpr int64_t kBlock = kInt8Block;

int64_t WeightIndex(const Int8Filter& filter, int tap, int64_t input, int64_t output) {
  const int64_t group = (output / kBlock * 3 + tap / 3) * filter.input_groups + input / 4;
  return ((group * 3 + tap % 3) * kBlock + output % kBlock) * 4 + input % 4;
}

uint8_t ToByte(float steps) {
  return static_cast<uint8_t>(std::lrint(steps > 0 ? std::min(steps, 255.0F) : 0));
}

int32_t SumAt(const Int8Filter& filter, Images images, const uint8_t* input, int64_t pixel,
              int64_t channel) {
  int32_t sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const int64_t y = pixel / images.width % images.height + tap / 3 - 1;
    const int64_t x = pixel % images.width + tap % 3 - 1;
    if (y < 0 || y >= images.height || x < 0 || x >= images.width) continue;
    const uint8_t* bytes =
        input + (pixel + (tap / 3 - 1) * images.width + tap % 3 - 1) * filter.padded_inputs;
    const int8_t* weights = &filter.weights[WeightIndex(filter, tap, 0, channel)];
    for (int64_t group = 0; group < filter.input_groups; ++group) {
      for (int i = 0; i < 4; ++i) sum += bytes[group * 4 + i] * weights[group * 3 * kBlock * 4 + i];
    }
  }
  return sum;
}

}  // namespace

Int8Filter::Int8Filter(std::span<const float> hwio, std::span<const float> input_steps,
                       int64_t outputs)
    : input_groups((std::ssize(input_steps) + 3) / 4),
      padded_inputs(PadChannels(std::ssize(input_steps))),
      padded_outputs(PadChannels(outputs)),
      weights(9 * input_groups * 4 * PadChannels(outputs, kBlock)),
      scales(padded_outputs) {
  const int64_t inputs = std::ssize(input_steps);
  for (int64_t output = 0; output < outputs; ++output) {
    const auto weight = [&](int64_t i) {
      return hwio[i * outputs + output] * input_steps[i % inputs];
    };
    float largest = 0;
    for (int64_t i = 0; i < 9 * inputs; ++i) largest = std::max(largest, std::abs(weight(i)));
    scales[output] = largest / 127;
    if (!std::isnormal(scales[output])) continue;
    for (int64_t i = 0; i < 9 * inputs; ++i) {
      weights[WeightIndex(*this, static_cast<int>(i / inputs), i % inputs, output)] =
          static_cast<int8_t>(std::lrint(weight(i) / scales[output]));
    }
  }
}

bool HasFastInt8(KernelPath path) { return path == KernelPath::kAvx512 && SupportsVnni(); }

void ConvolveInt8([[maybe_unused]] KernelPath path, const Int8Filter& filter, Images images,
                  const uint8_t* input, const Epilogue& epilogue, const Int8Output& output) {
#ifdef __x86_64__
  if (HasFastInt8(path) && images.width >= kMinInt8Width && images.width <= kMaxInt8Width) {
    return ConvolveVnni(filter, images, input, epilogue, output);
  }
#endif
  const int64_t pixels = int64_t{images.count} * images.height * images.width;
  for (int64_t at = 0; at < pixels * filter.padded_outputs; ++at) {
    const int64_t channel = at % filter.padded_outputs;
    const int32_t sum = SumAt(filter, images, input, at / filter.padded_outputs, channel);
    float value = std::fma(static_cast<float>(sum), filter.scales[channel], epilogue.bias[channel]);
    if (epilogue.residual) value += epilogue.residual[at];
    if (epilogue.relu) value = std::max(value, 0.0F);
    if (output.floats) output.floats[at] = value;
    if (output.bytes) output.bytes[at] = ToByte(value * output.inverse_steps[channel]);
  }
}

}  // namespace kifumill::core
