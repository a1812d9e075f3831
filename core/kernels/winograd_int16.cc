// The steps are those of winograd.cc. Each image is first rounded, to so few levels that the
// input's transform, which has whole coefficients, is exact in 16 bits. So the output's transform
// magnifies only the rounding of the weights, and those get all the bits that a 32-bit sum leaves
// them.

#include "core/kernels/winograd_int16.h"

#include <cmath>
#include <limits>
#include <utility>

#include "base/bytes.h"
#include "core/kernels/dispatch.h"
#include "core/kernels/gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/winograd_int16.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "core/kernels/winograd_tiles.h"

HWY_BEFORE_NAMESPACE();
namespace kifumill::core::HWY_NAMESPACE::winograd {

#if HWY_TARGET == HWY_AVX2
namespace {

constexpr hn::ScalableTag<int32_t> kWords;
using Words = hn::Vec<decltype(kWords)>;

// With two vectors of weights, a pair of inputs and a product, the sums fill the 16 registers.
constexpr int kMaxRows = 6;
constexpr int64_t kTilesPerBlock = 18;

// Rounds to at most `levels` steps on either side of zero, and returns the step.
float RoundImage(const float* image, int64_t size, int levels, int16_t* rounded) {
  Line<2> peaks = {hn::Zero(kTag), hn::Zero(kTag)};
  for (int64_t i = 0; i < size; i += 2 * kLanes) {
    peaks[0] = hn::Max(peaks[0], hn::Abs(hn::LoadU(kTag, image + i)));
    peaks[1] = hn::Max(peaks[1], hn::Abs(hn::LoadU(kTag, image + i + kLanes)));
  }
  const float peak = hn::GetLane(hn::MaxOfLanes(kTag, hn::Max(peaks[0], peaks[1])));
  const float step = std::max(peak, 1e-20F) / static_cast<float>(levels);
  const Vec inverse = hn::Set(kTag, 1 / step);
  for (int64_t i = 0; i < size; i += 2 * kLanes) {
    const __m256i low = _mm256_cvtps_epi32((hn::LoadU(kTag, image + i) * inverse).raw);
    const __m256i high = _mm256_cvtps_epi32((hn::LoadU(kTag, image + i + kLanes) * inverse).raw);
    _mm256_store_si256(reinterpret_cast<__m256i*>(rounded + i),
                       _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0b11'01'10'00));
  }
  return step;
}

// kRows rows of `inputs` * `weights`. A tile's sums are laid out as the filter's scales are.
template <int kRows>
void MultiplyRows(const Int16Filter& filter, const int16_t* inputs, const int32_t* weights,
                  int32_t* sums) {
  const int64_t stride = filter.shape.padded_inputs();
  const int64_t columns = filter.shape.padded_outputs();
  const int64_t matrices = filter.shape.patch() * filter.shape.patch();
  for (int64_t column = 0; column < columns; column += kChannelMultiple) {
    Words tile[2 * kRows];
#pragma GCC unroll 12
    for (Words& sum : tile) sum = hn::Zero(kWords);
    const char* pairs = reinterpret_cast<const char*>(inputs);
    const int32_t* row = weights + column;
    for (int64_t left = filter.input_pairs; left > 0; --left, pairs += 4, row += columns) {
      const Words of_pair[2] = {hn::Load(kWords, row), hn::Load(kWords, row + kLanes)};
#pragma GCC unroll 12
      for (int i = 0; i < 2 * kRows; ++i) {
        const Words pair = hn::Set(kWords, LoadLittleEndian<int32_t>(pairs + i / 2 * 2 * stride));
        // With intrinsics, GCC makes all the products first, and spills them.
        Words product;
        asm("vpmaddwd %3, %2, %1\n vpaddd %1, %0, %0"
            : "+x"(tile[i].raw), "=&x"(product.raw)
            : "x"(pair.raw), "x"(of_pair[i % 2].raw));
      }
    }
#pragma GCC unroll 12
    for (int i = 0; i < 2 * kRows; ++i) {
      hn::Store(tile[i], kWords, sums + (i / 2 * columns + column) * matrices + i % 2 * kLanes);
    }
  }
}

void MultiplyMatrix(const Int16Filter& filter, int index, int64_t rows, const int16_t* inputs,
                    int32_t* sums) {
  static constexpr auto kKernels = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{&MultiplyRows<kIndex + 1>...};
  }(std::make_integer_sequence<int, kMaxRows>());
  const int64_t columns = filter.shape.padded_outputs();
  const int32_t* weights = reinterpret_cast<const int32_t*>(filter.weights.data()) +
                           index * filter.input_pairs * columns;
  for (int64_t row = 0; row < rows;) {
    const int64_t height = TileRows(rows - row, kMaxRows);
    kKernels[height - 1](filter, inputs + row * filter.shape.padded_inputs(), weights,
                         sums + row * std::ssize(filter.scales) + index * kChannelMultiple);
    row += height;
  }
}

template <int kTile>
HWY_INLINE void TransformSums(const Int16Filter& filter, const int32_t* sums, const Square square,
                              float step, const Epilogue epilogue, float* image) {
  constexpr int kPatch = kTile + 2;
  const int64_t channels = filter.shape.padded_outputs();
  const float* scales = filter.scales.data();
  const Vec floor = hn::Set(kTag, epilogue.relu ? 0 : -std::numeric_limits<float>::infinity());
  for (int64_t c = 0; c < channels; c += kLanes) {
    const Vec bias = hn::LoadU(kTag, epilogue.bias + c);
    const int64_t first = (c - c % kChannelMultiple) * kPatch * kPatch + c % kChannelMultiple;
    TransformSquare<Vec, kPatch, kTile>(
        OutputTransform(),
        [&](int y, int x) HWY_ATTR {
          const int64_t at = first + (y * kPatch + x) * kChannelMultiple;
          return hn::ConvertTo(kTag, hn::Load(kWords, sums + at)) * hn::Load(kTag, scales + at);
        },
        [&](int y, int x, Vec steps) HWY_ATTR {
          if (!square.Has(y, x)) return;
          const int64_t at = square.Pixel(y, x) * channels + c;
          Vec value = hn::MulAdd(steps, hn::Set(kTag, step), bias);
          if (epilogue.residual) value += hn::LoadU(kTag, epilogue.residual + at);
          hn::StoreU(hn::Max(floor, value), kTag, image + at);
        });
  }
}

template <int kTile>
void ConvolveTiles(const Int16Filter& filter, Images images, const float* input,
                   const Epilogue& epilogue, float* output) {
  constexpr int kPatch = kTile + 2;
  constexpr int kGainOfAxis = kTile == 3 ? 6 : 10;  // The largest sum of a row of |B'|.
  constexpr int kLevels = std::numeric_limits<int16_t>::max() / (kGainOfAxis * kGainOfAxis);
  const int64_t inputs = filter.shape.padded_inputs();
  const int64_t pixels = int64_t{images.height} * images.width;

  thread_local AlignedVector<int16_t> rounded;
  thread_local std::vector<float> steps;
  rounded.resize(std::max<size_t>(rounded.size(), images.count * pixels * inputs));
  steps.clear();
  for (int64_t at = 0; at < images.count * pixels * inputs; at += pixels * inputs) {
    steps.push_back(RoundImage(input + at, pixels * inputs, kLevels, &rounded[at]));
  }

  thread_local AlignedVector<int32_t> sums;
  sums.resize(std::max(sums.size(), kTilesPerBlock * filter.scales.size()));
  const Matrices matrices(kPatch * kPatch, kTilesPerBlock, inputs / 2);
  const auto patches = [&](int k) { return reinterpret_cast<int16_t*>(matrices[k]); };
  TileCursor<kTile> reader(images);
  TileCursor<kTile> writer(images);
  for (int64_t left = reader.total(); left > 0; left -= kTilesPerBlock) {
    const int64_t tiles = std::min(left, kTilesPerBlock);
    for (int64_t t = 0; t < tiles; ++t) {
      TransformIn<kPatch, kPatch>(InputTransform(), reader.Next(1), rounded.data(), inputs,
                                  patches(0) + t * inputs, 2 * matrices.stride());
    }
    for (int k = 0; k < kPatch * kPatch; ++k)
      MultiplyMatrix(filter, k, tiles, patches(k), sums.data());
    for (int64_t t = 0; t < tiles; ++t) {
      const Square square = writer.Next(0);
      TransformSums<kTile>(filter, &sums[t * filter.scales.size()], square,
                           steps[square.first_pixel / pixels], epilogue, output);
    }
  }
}

}  // namespace

decltype(&ConvolveInt16) Int16Kernel(int tile) {
  return tile == 3 ? ConvolveTiles<3> : ConvolveTiles<4>;
}

#else

decltype(&ConvolveInt16) Int16Kernel(int /*tile*/) { return nullptr; }

#endif

}  // namespace kifumill::core::HWY_NAMESPACE::winograd
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kifumill::core {

Int16Filter::Int16Filter(const WinogradFilter& exact)
    : shape(exact.shape()),
      input_pairs((shape.inputs() + 1) / 2),
      weights(shape.patch() * shape.patch() * input_pairs * shape.padded_outputs() * 2),
      scales(shape.patch() * shape.patch() * shape.padded_outputs()) {
  const int64_t columns = shape.padded_outputs();
  const int64_t matrices = shape.patch() * shape.patch();
  // Inputs are below 2^15, so a column's weights may add up to 2^16, with their rounding.
  const float room = 65'000 - static_cast<float>(shape.inputs()) / 2;
  for (int64_t i = 0; i < std::ssize(scales); ++i) {
    const int64_t matrix = i / columns, column = i % columns;
    const auto weight = [&](int64_t input) {
      return exact.data()[(matrix * shape.inputs() + input) * columns + column];
    };
    float largest = 0, total = 0;
    for (int64_t input = 0; input < shape.inputs(); ++input) {
      largest = std::max(largest, std::abs(weight(input)));
      total += std::abs(weight(input));
    }
    float& scale = scales[(column / kChannelMultiple * matrices + matrix) * kChannelMultiple +
                          column % kChannelMultiple];
    scale = std::max(largest / std::numeric_limits<int16_t>::max(), total / room);
    if (!std::isnormal(scale)) continue;
    for (int64_t input = 0; input < shape.inputs(); ++input) {
      weights[((matrix * input_pairs + input / 2) * columns + column) * 2 + input % 2] =
          static_cast<int16_t>(std::lrint(weight(input) / scale));
    }
  }
}

void ConvolveInt16(const Int16Filter& filter, Images images, const float* input,
                   const Epilogue& epilogue, float* output) {
  const auto kernel = KIFUMILL_KERNEL(KernelPath::kAvx2, winograd::Int16Kernel);
  kernel(filter.shape.tile())(filter, images, input, epilogue, output);
}

}  // namespace kifumill::core
#endif
