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

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/winograd_int16.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "core/kernels/winograd_tiles.h"

HWY_BEFORE_NAMESPACE();
namespace kifumill::core::HWY_NAMESPACE::winograd {

#if HWY_TARGET == HWY_AVX2
namespace {

constexpr hn::ScalableTag<int16_t> kShorts;
constexpr hn::ScalableTag<int32_t> kWords;
using Shorts = hn::Vec<decltype(kShorts)>;
using Words = hn::Vec<decltype(kWords)>;

// Channels go through each step a strip at a time: one vector of inputs, or two of sums.
constexpr int64_t kStrip = kChannelMultiple;
// With two vectors of weights, a pair of inputs and a product, the sums of six tiles fill the 16
// registers. So few tiles also keep their patches and sums in the L1 cache.
constexpr int kTilesPerBlock = 6;

// One strip of a block's patches, or of its sums. With constant strides, addresses cost nothing.
template <int kTile, typename T>
struct alignas(64) Block {
  static constexpr int kMatrices = (kTile + 2) * (kTile + 2);
  T tiles[kTilesPerBlock][kMatrices][kStrip];
};

float LargestMagnitude(const float* values, int64_t size) {
  Line<2> peaks = {hn::Zero(kTag), hn::Zero(kTag)};
#pragma GCC unroll 4
  for (int64_t i = 0; i < size; i += kStrip) {
    peaks[0] = hn::Max(peaks[0], hn::Abs(hn::LoadU(kTag, values + i)));
    peaks[1] = hn::Max(peaks[1], hn::Abs(hn::LoadU(kTag, values + i + kLanes)));
  }
  return hn::GetLane(hn::MaxOfLanes(kTag, hn::Max(peaks[0], peaks[1])));
}

// One image in whole steps, as [strip][y][x][kStrip]. Zeros frame it, so that no patch need mind
// the edges.
template <int kTile>
class RoundedImage {
 public:
  RoundedImage(Images images, int64_t channels)
      : images_(images),
        channels_(channels),
        row_size_(Framed(images.width) * kStrip),
        strip_size_(Framed(images.height) * row_size_) {
    thread_local AlignedVector<int16_t> memory;
    memory.assign(channels / kStrip * strip_size_, 0);
    data_ = memory.data();
  }

  // Replaces the image, and returns what one step is worth.
  float Round(const float* image) {
    constexpr int kGainOfAxis = kTile == 3 ? 6 : 10;  // The largest sum of a row of |B'|.
    constexpr int kLevels = std::numeric_limits<int16_t>::max() / (kGainOfAxis * kGainOfAxis);
    const auto [channels, width] = std::pair(channels_, images_.width);
    const float peak = LargestMagnitude(image, images_.height * channels * width);
    const float step = std::max(peak, 1e-20F) / static_cast<float>(kLevels);
    const Vec inverse = hn::Set(kTag, 1 / step);
    for (int64_t c = 0; c < channels; c += kStrip) {
      const float* from = image + c;
      for (int y = 0; y < images_.height; ++y) {
        int16_t* to = At(c, y + 1, 1);
        for (int x = 0; x < width; ++x, from += channels, to += kStrip) {
          const __m256i low = _mm256_cvtps_epi32((hn::LoadU(kTag, from) * inverse).raw);
          const __m256i high = _mm256_cvtps_epi32((hn::LoadU(kTag, from + kLanes) * inverse).raw);
          const Shorts both = {
              _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0b11'01'10'00)};
          hn::Store(both, kShorts, to);
        }
      }
    }
    return step;
  }

  // Transforms the patch around a tile, in the strip that begins at `channel`.
  HWY_NOINLINE void TransformPatch(int64_t channel, int top, int left,
                                   int16_t (*patch)[kStrip]) const {
    const int16_t* corner = At(channel, top, left);
    const int64_t row_size = row_size_;
    TransformSquare<Shorts, kTile + 2, kTile + 2>(
        InputTransform(),
        [&](int y, int x)
            HWY_ATTR { return hn::Load(kShorts, corner + y * row_size + x * kStrip); },
        [&](int, int, Shorts value) HWY_ATTR { hn::Store(value, kShorts, *patch++); });
  }

 private:
  static int Framed(int length) { return (length + kTile - 1) / kTile * kTile + 2; }

  // Rows and columns are counted from the frame's corner.
  int16_t* At(int64_t channel, int y, int x) const {
    return data_ + channel / kStrip * strip_size_ + y * row_size_ + x * kStrip;
  }

  Images images_;
  int64_t channels_;
  int64_t row_size_;
  int64_t strip_size_;
  int16_t* data_;
};

// Multiplies the patches of kCount tiles by the weights of the strip of outputs that begins at
// `column`.
template <int kTile, int kCount>
void MultiplyPatches(const Int16Filter& filter, int64_t column,
                     const Block<kTile, int16_t>* patches, Block<kTile, int32_t>& sums) {
  const size_t inputs = 2 * filter.input_pairs;
  const int16_t* weights = &filter.weights[column * sums.kMatrices * inputs];
  for (int k = 0; k < sums.kMatrices; ++k) {
    const auto pair_of = [&](int tile, size_t input) HWY_ATTR {
      const int16_t* pair = &patches[input / kStrip].tiles[tile][k][input % kStrip];
      return _mm256_set1_epi32(LoadLittleEndian<int32_t>(reinterpret_cast<const char*>(pair)));
    };
    Words totals[2 * kCount];
#pragma GCC unroll 12
    for (int i = 0; i < 2 * kCount; ++i) {
      const Shorts half = hn::Load(kShorts, weights + i % 2 * kStrip);
      totals[i] = Words{_mm256_madd_epi16(pair_of(i / 2, 0), half.raw)};
    }
    weights += 2 * kStrip;
    for (size_t input = 2; input < inputs; input += 2, weights += 2 * kStrip) {
      const Shorts left = hn::Load(kShorts, weights), right = hn::Load(kShorts, weights + kStrip);
#pragma GCC unroll 6
      for (int t = 0; t < kCount; ++t) {
        // With intrinsics, GCC makes all the products first, and spills them.
        __m256i pair = pair_of(t, input), product;
        asm("vpmaddwd %4, %3, %2\n vpmaddwd %5, %3, %3\n vpaddd %2, %0, %0\n vpaddd %3, %1, %1"
            : "+x"(totals[2 * t].raw), "+x"(totals[2 * t + 1].raw), "=&x"(product), "+x"(pair)
            : "x"(left.raw), "x"(right.raw));
      }
    }
#pragma GCC unroll 12
    for (int i = 0; i < 2 * kCount; ++i) {
      hn::Store(totals[i], kWords, sums.tiles[i / 2][k] + i % 2 * kLanes);
    }
  }
}

// Where a tile's outputs go, and what one step of its inputs is worth.
struct Tile {
  Square square;
  float step;
};

// Most tiles are whole, and need not ask which of their pixels are on the image.
template <int kTile, bool kWhole>
HWY_NOINLINE void TransformSums(const Int16Filter& filter, int64_t column,
                                const int32_t (*sums)[kStrip], const Tile& tile,
                                const Epilogue& epilogue, float* image) {
  constexpr int kPatch = kTile + 2;
  const Square square = tile.square;
  const int64_t channels = filter.shape.padded_outputs();
  const int64_t first = square.first_pixel * channels + column;
  const float* scales = &filter.scales[column * kPatch * kPatch];
  const float* residual = epilogue.residual;
  const float* biases = epilogue.bias + column;
  const Vec step = hn::Set(kTag, tile.step);
  const Vec floor = hn::Set(kTag, epilogue.relu ? 0 : -std::numeric_limits<float>::infinity());
#pragma GCC unroll 2
  for (int64_t c = 0; c < kStrip; c += kLanes) {
    const Vec bias = hn::LoadU(kTag, biases + c);
    TransformSquare<Vec, kPatch, kTile>(
        OutputTransform(),
        [&](int y, int x) HWY_ATTR {
          const int k = y * kPatch + x;
          return hn::ConvertTo(kTag, hn::Load(kWords, sums[k] + c)) *
                 hn::Load(kTag, scales + k * kStrip + c);
        },
        [&](int y, int x, Vec steps) HWY_ATTR {
          if (!kWhole && !square.Has(y, x)) return;
          const int64_t at = first + (y * square.width + x) * channels + c;
          Vec value = hn::MulAdd(steps, step, bias);
          if (residual) value += hn::LoadU(kTag, residual + at);
          hn::StoreU(hn::Max(floor, value), kTag, image + at);
        });
  }
}

template <int kTile>
void ConvolveTiles(const Int16Filter& filter, Images images, const float* input,
                   const Epilogue& epilogue, float* output) {
  static constexpr auto kMultiply = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{&MultiplyPatches<kTile, kIndex + 1>...};
  }(std::make_integer_sequence<int, kTilesPerBlock>());
  const int64_t inputs = filter.shape.padded_inputs();
  thread_local std::vector<Block<kTile, int16_t>> memory;
  memory.resize(std::max<size_t>(memory.size(), inputs / kStrip));
  Block<kTile, int16_t>* const patches = memory.data();
  Block<kTile, int32_t> sums;
  Tile tiles[kTilesPerBlock];

  RoundedImage<kTile> rounded(images, inputs);
  float step = 0;
  TileCursor<kTile> cursor(images);
  for (int64_t left = cursor.total(); left > 0; left -= kTilesPerBlock) {
    const int64_t count = std::min<int64_t>(left, kTilesPerBlock);
    for (int64_t t = 0; t < count; ++t) {
      const int y = cursor.top(), x = cursor.left();
      const Square square = cursor.Next(0);
      if (y == 0 && x == 0) step = rounded.Round(input + square.first_pixel * inputs);
      tiles[t] = {square, step};
      for (int64_t c = 0; c < inputs; c += kStrip) {
        rounded.TransformPatch(c, y, x, patches[c / kStrip].tiles[t]);
      }
    }
    for (int64_t column = 0; column < filter.shape.padded_outputs(); column += kStrip) {
      kMultiply[count - 1](filter, column, patches, sums);
      for (int64_t t = 0; t < count; ++t) {
        const bool is_whole = tiles[t].square.Has(kTile - 1, kTile - 1);
        const auto transform = is_whole ? TransformSums<kTile, true> : TransformSums<kTile, false>;
        transform(filter, column, sums.tiles[t], tiles[t], epilogue, output);
      }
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
    const int64_t part = column / kChannelMultiple * matrices + matrix;
    const int64_t lane = column % kChannelMultiple;
    float& scale = scales[part * kChannelMultiple + lane];
    scale = std::max(largest / std::numeric_limits<int16_t>::max(), total / room);
    if (!std::isnormal(scale)) continue;
    for (int64_t input = 0; input < shape.inputs(); ++input) {
      weights[((part * input_pairs + input / 2) * kChannelMultiple + lane) * 2 + input % 2] =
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
