#pragma once

#include <array>

#include "core/ops/op.h"

namespace kifumill::core {

// How a filter or a pooling window slides over a batch of images. Arrays hold rows, then columns.
struct Window {
  // Reads "strides" and "padding". Throws if they are not supported or nothing fits.
  Window(const OpCall& call, const Shape& image, int64_t height, int64_t width);

  Shape OutputShape(int64_t channels) const { return {batch, output[0], output[1], channels}; }
  // Whether the window is `extent` square, and the output has the input's size.
  bool IsSameSize(int64_t extent) const;

  // Calls visit(input pixel, output pixel, tap) for each tap that falls on the image. Pixels count
  // through the whole batch.
  template <typename Visitor>
  void ForEachTap(Visitor&& visit) const {
    for (int64_t pixel = 0; pixel < batch * output[0] * output[1]; ++pixel) {
      const int64_t image = pixel / (output[0] * output[1]);
      const int64_t top = pixel / output[1] % output[0] * stride[0] - padding[0];
      const int64_t left = pixel % output[1] * stride[1] - padding[1];
      for (int64_t y = std::max<int64_t>(top, 0); y < std::min(top + size[0], input[0]); ++y) {
        for (int64_t x = std::max<int64_t>(left, 0); x < std::min(left + size[1], input[1]); ++x) {
          visit((image * input[0] + y) * input[1] + x, pixel, (y - top) * size[1] + x - left);
        }
      }
    }
  }

  int64_t batch;
  std::array<int64_t, 2> input;
  std::array<int64_t, 2> size;
  std::array<int64_t, 2> stride{};
  std::array<int64_t, 2> padding{};  // Before the first row and column.
  std::array<int64_t, 2> output{};
};

}  // namespace kifumill::core
