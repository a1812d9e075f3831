#include "core/ops/convolution_methods.h"

#include "core/device.h"
#include "core/kernels/winograd.h"
#include "core/ops/matrix.h"

namespace kifumill::core {
namespace {

using enum ConvolutionPass;

// Two tasks for each of a few threads in a small batch, and long enough to prefetch in a large one.
int64_t ImagesPerTask(const Convolution& c) { return std::max<int64_t>(8, c.window.batch / 8); }

// The three passes add up the same products of an input, a weight and an output; each solves for
// another of them.
Tensor ConvolveByDefinition(const Convolution& c) {
  const int64_t inputs = c.input_shape[3];
  const int64_t outputs = c.output_shape[3];
  const int64_t fan_out = c.filter_shape[3];
  const float* x = c.input.data();
  const float* w = c.filter.data();
  const float* dy = c.output.data();
  std::vector<double> sums(NumElements(c.result_shape()));
  c.window.ForEachTap([&](int64_t from, int64_t to, int64_t tap) {
    for (int64_t channel = 0; channel < inputs; ++channel) {
      const int64_t in = from * inputs + channel;
      const int64_t weight = (tap * inputs + channel) * fan_out;
      const int64_t out = to * outputs + (c.depthwise ? channel * fan_out : 0);
      for (int64_t k = 0; k < fan_out; ++k) {
        if (c.pass == kForward) sums[out + k] += x[in] * w[weight + k];
        if (c.pass == kInputGradient) sums[in] += dy[out + k] * w[weight + k];
        if (c.pass == kFilterGradient) sums[weight + k] += x[in] * dy[out + k];
      }
    }
  });
  return Tensor::Of(c.result_shape(), std::vector<float>(sums.begin(), sums.end()));
}

Tensor ConvolvePointwise(const Convolution& c) {
  const auto matrix = [](const Tensor& t) {
    return t.Reshaped({t.size() / t.shape().back(), t.shape().back()});
  };
  const Tensor product =
      c.pass == kForward         ? MultiplyMatrices(matrix(c.input), matrix(c.filter), false, false)
      : c.pass == kInputGradient ? MultiplyMatrices(matrix(c.output), matrix(c.filter), false, true)
                                 : MultiplyMatrices(matrix(c.input), matrix(c.output), true, false);
  return product.Reshaped(c.result_shape());
}

Images ImagesOf(const Convolution& c, int64_t count) {
  return {static_cast<int>(count), static_cast<int>(c.input_shape[1]),
          static_cast<int>(c.input_shape[2]), /*uncached=*/true};
}

const float* ImageAt(const Tensor& images, int64_t index) {
  return images.data() + index * (images.size() / images.shape()[0]);
}

WinogradShape WinogradShapeOf(const Convolution& c) {
  return {ImagesOf(c, 1), c.filter_shape[2], c.filter_shape[3], CurrentDevice().bf16};
}

Tensor WinogradFilterGradient(const Convolution& c) {
  const Device& device = CurrentDevice();
  const WinogradShape shape = WinogradShapeOf(c);
  const Tensor x = WithChannels(c.input, shape.padded_inputs());
  const Tensor dy = WithChannels(c.output, shape.padded_outputs());
  const int64_t grain = ImagesPerTask(c);
  const int64_t size = shape.transformed_size();
  Tensor parts = Tensor::Uninitialized({.shape = {(c.window.batch + grain - 1) / grain, size}});
  float* sum = parts.mutable_data();
  device.ForEachRange(c.window.batch, grain, [&](int64_t begin, int64_t end) {
    CorrelateWinograd(device.path, shape, ImagesOf(c, end - begin), ImageAt(x, begin),
                      ImageAt(dy, begin), sum + begin / grain * size);
  });
  for (const float* part = sum + size; part != sum + parts.size(); part += size) {
    MapElements(device.path, Elementwise::kAdd, sum, part, part, size, sum);
  }
  return Tensor::Of(c.filter_shape, shape.FilterGradient(std::span(sum, size)));
}

Tensor ConvolveWithWinograd(const Convolution& c) {
  if (c.pass == kFilterGradient) return WinogradFilterGradient(c);
  const Device& device = CurrentDevice();
  const WinogradFilter filter(WinogradShapeOf(c), c.filter.values(),
                              /*adjoint=*/c.pass == kInputGradient);
  const Tensor source =
      WithChannels(c.pass == kForward ? c.input : c.output, filter.shape().padded_inputs());
  Shape padded = c.result_shape();
  padded.back() = filter.shape().padded_outputs();
  Tensor result = Tensor::Uninitialized({DType::kFloat32, padded});
  const int64_t image_size = result.size() / c.window.batch;
  device.ForEachRange(c.window.batch, ImagesPerTask(c), [&](int64_t begin, int64_t end) {
    ConvolveWinograd(device.path, filter, ImagesOf(c, end - begin), ImageAt(source, begin), {},
                     result.mutable_data() + begin * image_size);
  });
  return WithChannels(result, c.result_shape().back());
}

}  // namespace

Tensor Convolve(const Convolution& convolution) {
  const Device& device = CurrentDevice();
  if (NumElements(convolution.input_shape) == 0 || NumElements(convolution.output_shape) == 0) {
    return Tensor::Zeros({DType::kFloat32, convolution.result_shape()});
  }
  if (!device.reference && !convolution.depthwise) {
    if (convolution.window.IsSameSize(1)) return ConvolvePointwise(convolution);
    if (convolution.window.IsSameSize(3)) return ConvolveWithWinograd(convolution);
  }
  return ConvolveByDefinition(convolution);
}

}  // namespace kifumill::core
