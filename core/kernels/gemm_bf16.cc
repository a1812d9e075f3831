// Matrix products on AVX-512 BF16, where one instruction does two steps of the depth. Highway has
// no such operation, hence the intrinsics.
//
// Both operands are first rounded into scratch memory, with each two steps of the depth sharing a
// 32-bit word. From there on the tiling is that of gemm.cc, with words for floats. The matrices are
// small, so the scratch stays in the L1 cache and rounding costs about a tenth of multiplying.

#include "core/kernels/gemm.h"

#include <glog/logging.h>

#ifdef __x86_64__

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/kernels/aligned_vector.h"

#define KIFUMILL_BF16 __attribute__((target("avx512f,avx512bw,avx512bf16")))

// GCC 12 takes the intrinsics' deliberately undefined operands for a mistake.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace kifumill::core {
namespace {

constexpr int kLanes = 16;
constexpr int kMaxRows = 9;

// A Gemm whose depth counts pairs.
struct PairedGemm {
  const int32_t* a;
  int64_t a_row_stride;
  int64_t a_depth_stride;
  const int32_t* b;
  float* c;
  int64_t columns;
  int64_t depth;
  bool accumulate;
};

// Rows 2k and 2k + 1 become row k. A last odd row is paired with zeros.
KIFUMILL_BF16 void PairRows(const float* from, int64_t rows, int64_t width, int32_t* to) {
  alignas(64) static constexpr auto kInterleave = [] {
    std::array<int16_t, 2 * kLanes> order{};
    for (int i = 0; i < 2 * kLanes; ++i) order[i] = i / 2 + i % 2 * kLanes;
    return order;
  }();
  const __m512i order = _mm512_load_si512(kInterleave.data());
  for (int64_t row = 0; row < rows; row += 2, from += width) {
    for (const float* end = from + width; from != end; from += kLanes, to += kLanes) {
      const __m512 odd = row + 1 < rows ? _mm512_loadu_ps(from + width) : _mm512_setzero_ps();
      const auto rounded =
          reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(odd, _mm512_loadu_ps(from)));
      _mm512_store_si512(to, _mm512_permutexvar_epi16(order, rounded));
    }
  }
}

// Each two neighbours become a word.
KIFUMILL_BF16 void PairNeighbors(const float* from, int64_t count, int32_t* to) {
  for (int64_t i = 0; i < count; i += 2 * kLanes, to += kLanes) {
    const __m512 high =
        i + kLanes < count ? _mm512_loadu_ps(from + i + kLanes) : _mm512_setzero_ps();
    _mm512_store_si512(
        to, reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(high, _mm512_loadu_ps(from + i))));
  }
}

template <int kRows, int kVectors>
KIFUMILL_BF16 void MultiplyPairedTile(const PairedGemm& g, int64_t row, int64_t column) {
  const int64_t columns = g.columns;
  float* c = g.c + row * columns + column;
  __m512 sums[kRows * kVectors];
#pragma GCC unroll 18
  for (int i = 0; i < kRows * kVectors; ++i) {
    sums[i] = g.accumulate ? _mm512_loadu_ps(c + i / kVectors * columns + i % kVectors * kLanes)
                           : _mm512_setzero_ps();
  }
  const int32_t* a = g.a + row * g.a_row_stride;
  const int32_t* b = g.b + column;
  for (int64_t k = g.depth; k > 0; --k, a += g.a_depth_stride, b += columns) {
#pragma GCC unroll 18
    for (int i = 0; i < kRows * kVectors; ++i) {
      // With the intrinsic, GCC copies each sum to another register and back.
      asm("vdpbf16ps %2, %1, %0"
          : "+v"(sums[i])
          : "v"(_mm512_set1_epi32(a[i / kVectors * g.a_row_stride])),
            "v"(_mm512_load_si512(b + i % kVectors * kLanes)));
    }
  }
#pragma GCC unroll 18
  for (int i = 0; i < kRows * kVectors; ++i) {
    _mm512_storeu_ps(c + i / kVectors * columns + i % kVectors * kLanes, sums[i]);
  }
}

}  // namespace

void MultiplyBf16(const Gemm& g) {
  static constexpr auto kTiles = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{
        std::array{&MultiplyPairedTile<kIndex + 1, 1>, &MultiplyPairedTile<kIndex + 1, 2>}...};
  }(std::make_integer_sequence<int, kMaxRows>());

  const int64_t pairs = (g.depth + 1) / 2;
  const bool transposed = g.a_depth_stride != 1;
  const int64_t a_words =
      transposed ? pairs * g.a_depth_stride : PadChannels(g.rows * g.a_row_stride / 2);
  thread_local AlignedVector<int32_t> scratch;
  scratch.resize(std::max<size_t>(scratch.size(), a_words + pairs * g.columns));
  int32_t* a = scratch.data();
  int32_t* b = a + a_words;
  transposed ? PairRows(g.a, g.depth, g.a_depth_stride, a)
             : PairNeighbors(g.a, g.rows * g.a_row_stride, a);
  PairRows(g.b, g.depth, g.columns, b);

  const PairedGemm paired = {
      a,           transposed ? 1 : g.a_row_stride / 2, g.a_depth_stride, b, g.c, g.columns, pairs,
      g.accumulate};
  for (int64_t column = 0; column < g.columns; column += 2 * kLanes) {
    for (int64_t row = 0; row < g.rows;) {
      const int64_t rows = TileRows(g.rows - row, kMaxRows);
      kTiles[rows - 1][column + kLanes < g.columns](paired, std::exchange(row, row + rows), column);
    }
  }
}

}  // namespace kifumill::core

#else

void kifumill::core::MultiplyBf16(const Gemm& /*gemm*/) { LOG(FATAL) << "this CPU has no bf16"; }

#endif
