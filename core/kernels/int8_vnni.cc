// int8 convolution on AVX-512 VNNI, where one instruction multiplies 4 input channels by 16
// filters. Highway has no such operation, hence the intrinsics.
//
// Images are NHWC bytes, without a border. The registers hold the sums for a run of pixels in one
// row, by 32 output channels; a run is the whole row, or half of a long one. For each row of taps
// and each 4 input channels, the three taps' weights are loaded once, and each pixel is broadcast
// once and used by the three outputs that see it: 15 loads for 50 multiplications on a 9x9 board.
// Since the run's length and its edges are template arguments, the taps that fall on padding, 14%
// on that board, are never issued.

#include "core/kernels/int8_convolution.h"

#ifdef __x86_64__

#include <immintrin.h>

#include <array>
#include <cstring>
#include <limits>
#include <utility>

#include "base/bytes.h"

#define KIFUMILL_VNNI __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni")))

// GCC 12 takes the intrinsics' deliberately undefined operands for a mistake.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace kifumill::core {
namespace {

constexpr int kLanes = 16;
constexpr int64_t kTapBytes = 4 * kInt8Block;
constexpr int kMaxRun = 12;  // 24 sums, 6 weights and a pixel make 31 registers.

// A run of pixels in every row of one image, and one block of output channels.
struct Strip {
  const uint8_t* input;
  const int8_t* weights;
  int64_t input_groups;
  int64_t input_stride;
  int64_t output_stride;
  int64_t height;
  int64_t width;
  int vectors;  // Of output channels: 2, or 1 in a last block.
  // From here on, each is offset to the first pixel and the block's first channel.
  const float* scales;
  Epilogue epilogue;
  Int8Output output;
};

// With the intrinsic, GCC copies each sum to another register and back.
KIFUMILL_VNNI inline void MultiplyAdd(__m512i& sum, __m512i bytes, __m512i weights) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(bytes), "v"(weights));
}

template <int kRun, int kVectors>
KIFUMILL_VNNI inline void StoreRun(const Strip& s, int64_t at,
                                   const __m512i (&sums)[kRun][kVectors]) {
  const __m512 floor =
      _mm512_set1_ps(s.epilogue.relu ? 0 : -std::numeric_limits<float>::infinity());
  // Packing interleaves its two sources within each 128 bits; this puts the channels back in order.
  const __m512i channel_order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 0, 0, 0, 0, 0, 0, 0, 0);
#pragma GCC unroll 12
  for (int x = 0; x < kRun; ++x, at += s.output_stride) {
    __m512 values[kVectors];
#pragma GCC unroll 2
    for (int v = 0; v < kVectors; ++v) {
      __m512 value =
          _mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[x][v]), _mm512_loadu_ps(s.scales + v * kLanes),
                          _mm512_loadu_ps(s.epilogue.bias + v * kLanes));
      if (s.epilogue.residual) value += _mm512_loadu_ps(s.epilogue.residual + at + v * kLanes);
      values[v] = _mm512_max_ps(value, floor);
      if (s.output.floats) _mm512_storeu_ps(s.output.floats + at + v * kLanes, values[v]);
    }
    if (!s.output.bytes) continue;
    const __m512i words = _mm512_packs_epi32(
        _mm512_cvtps_epi32(values[0] * _mm512_loadu_ps(s.output.inverse_steps)),
        _mm512_cvtps_epi32(values[kVectors - 1] *
                           _mm512_loadu_ps(s.output.inverse_steps + (kVectors - 1) * kLanes)));
    const __m512i bytes =
        _mm512_permutexvar_epi32(channel_order, _mm512_packus_epi16(words, words));
    std::memcpy(s.output.bytes + at, &bytes, kVectors * kLanes);
  }
}

// kLeft and kRight say whether the image goes on beyond that end of the run.
template <int kRun, int kVectors, bool kLeft, bool kRight>
KIFUMILL_VNNI void ConvolveStrip(const Strip s) {
  constexpr int64_t kGroupBytes = 3 * kTapBytes;
  for (int64_t y = 0; y < s.height; ++y) {
    __m512i sums[kRun][kVectors];
#pragma GCC unroll 24
    for (int i = 0; i < kRun * kVectors; ++i)
      sums[i / kVectors][i % kVectors] = _mm512_setzero_si512();

    for (int64_t tap_row = y == 0; tap_row < (y + 1 == s.height ? 2 : 3); ++tap_row) {
      const char* pixels =
          reinterpret_cast<const char*>(s.input) + (y + tap_row - 1) * s.width * s.input_stride;
      const int8_t* packed = s.weights + tap_row * s.input_groups * kGroupBytes;
      for (int64_t left = s.input_groups; left > 0; --left, pixels += 4, packed += kGroupBytes) {
        __m512i weights[3 * kVectors];
#pragma GCC unroll 6
        for (int i = 0; i < 3 * kVectors; ++i) {
          weights[i] =
              _mm512_load_si512(packed + i / kVectors * kTapBytes + i % kVectors * 4 * kLanes);
        }
#pragma GCC unroll 14
        for (int x = -kLeft; x < kRun + kRight; ++x) {
          const __m512i pixel =
              _mm512_set1_epi32(LoadLittleEndian<int32_t>(pixels + x * s.input_stride));
#pragma GCC unroll 6
          for (int i = 3 * kVectors - 1; i >= 0; --i) {
            const int out = x + 1 - i / kVectors;
            if (out >= 0 && out < kRun) MultiplyAdd(sums[out][i % kVectors], pixel, weights[i]);
          }
        }
      }
    }
    StoreRun(s, y * s.width * s.output_stride, sums);
  }
}

// The kernels for runs of kFirst, kFirst + 1, ... kLast pixels.
template <int kFirst, int kLast, bool kLeft, bool kRight>
void ConvolveStripOf(int run, const Strip& strip) {
  static constexpr auto kKernels = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{std::array{&ConvolveStrip<kFirst + kIndex, 1, kLeft, kRight>,
                                 &ConvolveStrip<kFirst + kIndex, 2, kLeft, kRight>}...};
  }(std::make_integer_sequence<int, kLast - kFirst + 1>());
  kKernels[run - kFirst][strip.vectors - 1](strip);
}

template <typename T>
T* Offset(T* pointer, int64_t count) {
  return pointer ? pointer + count : nullptr;
}

}  // namespace

void ConvolveVnni(const Int8Filter& filter, Images images, const uint8_t* input,
                  const Epilogue& epilogue, const Int8Output& output) {
  const auto strip = [&](int64_t pixel, int64_t channel) {
    const int64_t at = pixel * filter.padded_outputs + channel;
    return Strip{input + pixel * filter.padded_inputs,
                 &filter.weights[channel * 9 * filter.input_groups * 4],
                 filter.input_groups,
                 filter.padded_inputs,
                 filter.padded_outputs,
                 images.height,
                 images.width,
                 channel + kInt8Block <= filter.padded_outputs ? 2 : 1,
                 &filter.scales[channel],
                 {epilogue.bias + channel, Offset(epilogue.residual, at), epilogue.relu},
                 {Offset(output.floats, at), Offset(output.bytes, at),
                  Offset(output.inverse_steps, channel)}};
  };
  constexpr int kMinHalf = (kMaxRun + 1) / 2;
  constexpr int kMaxHalf = kMaxInt8Width / 2;
  const int right = images.width / 2;
  const int left = images.width - right;
  // A block's weights stay in the L1 cache while all the images pass by.
  for (int64_t channel = 0; channel < filter.padded_outputs; channel += kInt8Block) {
    for (int64_t image = 0; image < images.count; ++image) {
      const int64_t pixel = image * images.height * images.width;
      if (images.width <= kMaxRun) {
        ConvolveStripOf<kMinInt8Width, kMaxRun, false, false>(images.width, strip(pixel, channel));
      } else {
        ConvolveStripOf<kMinHalf + 1, kMaxHalf + 1, false, true>(left, strip(pixel, channel));
        ConvolveStripOf<kMinHalf, kMaxHalf, true, false>(right, strip(pixel + left, channel));
      }
    }
  }
}

}  // namespace kifumill::core

#endif
