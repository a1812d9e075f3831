#include "core/ops/convolution_methods.h"

#include "core/device.h"
#include "core/kernels/bf16_convolution.h"
#include "core/kernels/winograd.h"
#include "core/ops/matrix.h"

namespace kifumill::core {
namespace {

using enum ConvolutionPass;

// Enough work to be worth a task, and few enough images to stay in the L2 cache.
constexpr int64_t kImagesPerTask = 16;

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
          static_cast<int>(c.input_shape[2])};
}

const float* ImageAt(const Tensor& images, int64_t index) {
  return images.has_value() ? images.data() + index * (images.size() / images.shape()[0]) : nullptr;
}

// Adds up part(begin, end, sums), which fills `size` floats, over groups of images.
std::vector<float> SumOverImages(int64_t images, int64_t grain, int64_t size,
                                 const std::function<void(int64_t, int64_t, float*)>& part) {
  const int64_t groups = (images + grain - 1) / grain;
  Tensor parts = Tensor::Uninitialized({DType::kFloat32, {groups, size}});
  float* data = parts.mutable_data();
  CurrentDevice().ForEachRange(images, grain, [&](int64_t begin, int64_t end) {
    part(begin, end, data + begin / grain * size);
  });
  std::vector<float> total(size);
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t i = 0; i < size; ++i) total[i] += data[group * size + i];
  }
  return total;
}

Tensor WinogradFilterGradient(const Convolution& c) {
  const Device& device = CurrentDevice();
  const WinogradShape shape(ImagesOf(c, 1), c.filter_shape[2], c.filter_shape[3]);
  const Tensor x = WithChannels(c.input, shape.padded_inputs());
  const Tensor dy = WithChannels(c.output, shape.padded_outputs());
  const int64_t grain = std::max<int64_t>(kImagesPerTask, c.window.batch / 8);
  const std::vector<float> sums =
      SumOverImages(c.window.batch, grain, shape.transformed_size(),
                    [&](int64_t begin, int64_t end, float* part) {
                      CorrelateWinograd(device.path, shape, ImagesOf(c, end - begin),
                                        ImageAt(x, begin), ImageAt(dy, begin), part);
                    });
  return Tensor::Of(c.filter_shape, shape.FilterGradient(sums));
}

Tensor ConvolveWithWinograd(const Convolution& c) {
  if (c.pass == kFilterGradient) return WinogradFilterGradient(c);
  const Device& device = CurrentDevice();
  const WinogradFilter filter(ImagesOf(c, 1), c.filter.values(), c.filter_shape[2],
                              c.filter_shape[3], /*adjoint=*/c.pass == kInputGradient);
  const Tensor source =
      WithChannels(c.pass == kForward ? c.input : c.output, filter.shape().padded_inputs());
  Shape padded = c.result_shape();
  padded.back() = filter.shape().padded_outputs();
  Tensor result = Tensor::Uninitialized({DType::kFloat32, padded});
  const int64_t image_size = result.size() / c.window.batch;
  device.ForEachRange(c.window.batch, kImagesPerTask / 2, [&](int64_t begin, int64_t end) {
    ConvolveWinograd(device.path, filter, ImagesOf(c, end - begin), ImageAt(source, begin), {},
                     result.mutable_data() + begin * image_size);
  });
  return WithChannels(result, c.result_shape().back());
}

Tensor ConvolveInBf16(const Convolution& c) {
  const auto run = [&](int64_t begin, int64_t end, float* result) {
    ConvolveBf16(c.pass, ImagesOf(c, end - begin), c.filter_shape[2], c.filter_shape[3],
                 ImageAt(c.input, begin), c.filter.data(), ImageAt(c.output, begin), result);
  };
  if (c.pass == kFilterGradient) {
    return Tensor::Of(c.filter_shape, SumOverImages(c.window.batch, 2 * kImagesPerTask,
                                                    NumElements(c.filter_shape), run));
  }
  Tensor result = Tensor::Uninitialized({DType::kFloat32, c.result_shape()});
  const int64_t image_size = result.size() / c.window.batch;
  CurrentDevice().ForEachRange(c.window.batch, 2 * kImagesPerTask, [&](int64_t begin, int64_t end) {
    run(begin, end, result.mutable_data() + begin * image_size);
  });
  return result;
}

}  // namespace

Tensor Convolve(const Convolution& convolution) {
  const Device& device = CurrentDevice();
  if (NumElements(convolution.input_shape) == 0 || NumElements(convolution.output_shape) == 0) {
    return Tensor::Zeros({DType::kFloat32, convolution.result_shape()});
  }
  if (!device.reference && !convolution.depthwise) {
    if (convolution.window.IsSameSize(1)) return ConvolvePointwise(convolution);
    if (convolution.window.IsSameSize(3)) {
      return device.bf16 ? ConvolveInBf16(convolution) : ConvolveWithWinograd(convolution);
    }
  }
  return ConvolveByDefinition(convolution);
}

}  // namespace kifumill::core
