#include "core/kernels/amx_convolution.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/kernels/amx.h"
#include "core/kernels/kernel_path.h"

#ifdef __x86_64__

#include <immintrin.h>

#define KIFUMILL_BF16 __attribute__((target("avx512f,avx512bw,avx512vl,avx512bf16")))

// GCC 12 takes the intrinsics' deliberately undefined operands for a mistake.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace kifumill::core {
namespace {

constexpr int kLanes = 16;

// Each lane gets its two floats as one word.
KIFUMILL_BF16 inline __m512i Paired(__m512 low, __m512 high) {
  alignas(64) static constexpr auto kInterleave = [] {
    std::array<int16_t, 2 * kLanes> order{};
    for (int i = 0; i < 2 * kLanes; ++i) order[i] = i / 2 + i % 2 * kLanes;
    return order;
  }();
  return _mm512_permutexvar_epi16(_mm512_load_si512(kInterleave.data()),
                                  reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(high, low)));
}

// Four perfect shuffles of 16 rows move each word from [row][column] to [column][row].
KIFUMILL_BF16 inline void Transpose(__m512i (&rows)[kLanes]) {
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    __m512i next[kLanes];
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) {
      next[i] = _mm512_permutex2var_epi32(rows[i / 2], i % 2 ? high : low, rows[i / 2 + 8]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) rows[i] = next[i];
  }
}

// `from` is `rows` by `columns` words, both multiples of kLanes.
KIFUMILL_BF16 void TransposeWords(const uint32_t* from, int64_t rows, int64_t columns,
                                  uint32_t* to) {
  for (int64_t row = 0; row < rows; row += kLanes) {
    for (int64_t column = 0; column < columns; column += kLanes) {
      __m512i square[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i)
        square[i] = _mm512_load_si512(from + (row + i) * columns + column);
      Transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i)
        _mm512_store_si512(to + (column + i) * rows + row, square[i]);
    }
  }
}

// Image `index` and the next, if there is one, share words. Rows are one pixel further apart in
// `to`, and its pixels have whole blocks of channels.
KIFUMILL_BF16 void PairImages(Images images, const float* batch, int64_t channels, int64_t index,
                              uint32_t* to) {
  const int64_t size = images.height * images.width * channels;
  const int64_t stride = PadChannels(channels, kAmxBlock);
  const bool has_next = index + 1 < images.count;
  const float* from = batch + index * size;
  for (int y = 0; y < images.height; ++y, to += stride) {
    for (int x = 0; x < images.width; ++x, from += channels, to += stride) {
      for (int64_t c = 0; c < channels; c += kLanes) {
        const __m512 next = has_next ? _mm512_loadu_ps(from + size + c) : _mm512_setzero_ps();
        _mm512_store_si512(to + c, Paired(_mm512_loadu_ps(from + c), next));
      }
    }
  }
}

KIFUMILL_BF16 void Round(const float* from, int64_t count, std::byte* to) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto rounded = _mm512_cvtneps_pbh(_mm512_loadu_ps(from + i));
    std::memcpy(to + 2 * i, &rounded, sizeof rounded);
  }
}

KIFUMILL_BF16 void CopyBlock(const float* sums, int pixels, int64_t channels, int64_t stride,
                             float* to) {
  for (int x = 0; x < pixels; ++x, sums += kAmxBlock, to += stride) {
    _mm512_storeu_ps(to, _mm512_load_ps(sums));
    if (channels > kLanes) _mm512_storeu_ps(to + kLanes, _mm512_load_ps(sums + kLanes));
  }
}

// Pairs `count` weights, `stride` apart, with those `partner` further on, or with zeros if it is 0.
KIFUMILL_BF16 void PairWeights(const float* from, int64_t partner, int64_t stride, int64_t count,
                               uint32_t* to) {
  const __m512i offsets =
      _mm512_mullo_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         _mm512_set1_epi32(static_cast<int>(stride)));
  const __m512 zero = _mm512_setzero_ps();
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto mask = static_cast<__mmask16>((1 << std::min<int64_t>(count - i, kLanes)) - 1);
    const float* low = from + i * stride;
    _mm512_store_si512(to + i, Paired(_mm512_mask_i32gather_ps(zero, mask, offsets, low, 4),
                                      _mm512_mask_i32gather_ps(zero, partner ? mask : 0, offsets,
                                                               low + partner, 4)));
  }
}

}  // namespace

AmxFilter::AmxFilter(std::span<const float> weights, int64_t inputs, int64_t outputs, bool adjoint)
    : padded_inputs(PadChannels(adjoint ? outputs : inputs)),
      padded_outputs(PadChannels(adjoint ? inputs : outputs)),
      block_size(3 * PadChannels(3 * padded_inputs / 2, kTileWords) * kAmxBlock),
      pairs(PadChannels(padded_outputs, kAmxBlock) / kAmxBlock * block_size) {
  // The adjoint is the same convolution, turned half round and with its channels exchanged.
  const auto [sources, targets] = adjoint ? std::pair(outputs, inputs) : std::pair(inputs, outputs);
  const int64_t source_stride = adjoint ? 1 : outputs;
  const int64_t target_stride = adjoint ? outputs : 1;
  for (int64_t tap = 0; tap < 9; ++tap) {
    const float* of_tap = &weights[(adjoint ? 8 - tap : tap) * inputs * outputs];
    for (int64_t first = 0; first < targets; first += kAmxBlock) {
      uint32_t* row = &pairs[first / kAmxBlock * block_size + tap / 3 * block_size / 3 +
                             tap % 3 * padded_inputs / 2 * kAmxBlock];
      for (int64_t source = 0; source < sources; source += 2, row += kAmxBlock) {
        PairWeights(of_tap + source * source_stride + first * target_stride,
                    source + 1 < sources ? source_stride : 0, target_stride,
                    std::min(kAmxBlock, targets - first), row);
      }
    }
  }
}

void ConvolveAmx(const AmxFilter& filter, Images images, const float* input, float* output) {
  const int64_t outputs = filter.padded_outputs;
  const int64_t row_size = images.width * filter.padded_inputs;
  AmxImage bordered(images, 2 * filter.padded_inputs);
  for (int64_t first_row = 0; first_row < images.count * images.height;
       first_row += images.height) {
    for (int y = 0; y < images.height; ++y) {
      Round(input + (first_row + y) * row_size, row_size, bordered.row(y));
    }
    for (int64_t channel = 0; channel < outputs; channel += kAmxBlock) {
      bordered.Convolve<AmxType::kBf16>(
          &filter.pairs[channel / kAmxBlock * filter.block_size], [&](int y, const void* sums) {
            CopyBlock(static_cast<const float*>(sums), images.width, outputs - channel, outputs,
                      output + (first_row + y) * images.width * outputs + channel);
          });
    }
  }
}

// Here the depth of the products runs over pixels, and a word holds the same pixel of two images.
// With the border of AmxImage, a tap is then only an offset into the input.
void CorrelateAmx(Images images, const float* input, int64_t padded_inputs,
                  const float* output_gradient, int64_t padded_outputs, float* gradient) {
  const int64_t inputs = PadChannels(padded_inputs, kAmxBlock);
  const int64_t outputs = PadChannels(padded_outputs, kAmxBlock);
  const int64_t pitch = images.width + 1;
  const int64_t depth = PadChannels(images.height * pitch - 1, kTileWords);
  thread_local AlignedVector<uint32_t> patches, by_pixel, by_channel;
  patches.assign((depth + 2 * pitch + 2) * inputs, 0);
  by_pixel.assign(depth * outputs, 0);
  by_channel.resize(depth * outputs);

  AmxTiles tiles(kTileWords);
  for (int64_t index = 0; index < images.count; index += 2) {
    PairImages(images, input, padded_inputs, index, &patches[(pitch + 1) * inputs]);
    PairImages(images, output_gradient, padded_outputs, index, by_pixel.data());
    TransposeWords(by_pixel.data(), depth, outputs, by_channel.data());
    for (int64_t out = 0; out < outputs; out += kAmxBlock) {
      for (int64_t in = 0; in < inputs; in += kAmxBlock) {
        for (int tap = 0; tap < 9; ++tap) {
          float* sums = gradient + (tap * outputs + out) * inputs + in;
          index == 0 ? tiles.Zero() : tiles.Load({sums, 4 * inputs});
          tiles.AddProduct(AmxType::kBf16, {&by_channel[out * depth], 4 * depth},
                           {&patches[(tap / 3 * pitch + tap % 3) * inputs + in], 4 * inputs},
                           depth);
          tiles.Store(sums, 4 * inputs);
        }
      }
    }
  }
}

}  // namespace kifumill::core

#else

namespace kifumill::core {

AmxFilter::AmxFilter(std::span<const float>, int64_t, int64_t, bool) { std::abort(); }
void ConvolveAmx(const AmxFilter&, Images, const float*, float*) { std::abort(); }
void CorrelateAmx(Images, const float*, int64_t, const float*, int64_t, float*) { std::abort(); }

}  // namespace kifumill::core

#endif
