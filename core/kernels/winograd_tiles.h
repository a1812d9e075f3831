// What the Winograd kernels share: their transforms, and their way through a batch. Highway
// includes this once for each target, hence the guard.

#if defined(KIFUMILL_WINOGRAD_TILES) == defined(HWY_TARGET_TOGGLE)
#ifdef KIFUMILL_WINOGRAD_TILES
#undef KIFUMILL_WINOGRAD_TILES
#else
#define KIFUMILL_WINOGRAD_TILES
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "core/kernels/aligned_vector.h"
#include "core/kernels/convolution_pass.h"

HWY_BEFORE_NAMESPACE();
namespace kifumill::core::HWY_NAMESPACE::winograd {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::ScalableTag<float> kTag;
inline constexpr int kLanes = hn::MaxLanes(kTag);
using Vec = hn::Vec<decltype(kTag)>;
// Declare one with braces: on Arm, its default constructor cannot inline that of a vector.
template <int kSize, typename V = Vec>
using Line = std::array<V, kSize>;

// k * a + b.
template <typename V>
HWY_INLINE V Mad(int16_t k, V a, V b) {
  if constexpr (std::is_same_v<V, Vec>) {
    return hn::MulAdd(hn::Set(kTag, k), a, b);
  } else {
    return hn::Set(hn::DFromV<V>(), k) * a + b;
  }
}

// The transforms along one axis: B' d for the input, and A' m for the output. They interpolate at
// 0, 1, -1, 2, for the larger tile -2, and infinity.
struct InputTransform {
  template <typename V>
  HWY_INLINE Line<5, V> operator()(const Line<5, V>& d) const {
    const V odd = d[3] - d[1];
    return {Mad(2, d[0] - d[2], odd), odd - (d[1] + d[2]), Mad(3, d[1] - d[2], odd), odd,
            Mad(-2, odd, d[4] - d[2])};
  }
  template <typename V>
  HWY_INLINE Line<6, V> operator()(const Line<6, V>& d) const {
    const V even1 = Mad(-4, d[2], d[4]), odd1 = Mad(-4, d[1], d[3]);
    const V even2 = d[4] - d[2], odd2 = d[3] - d[1];
    return {Mad(4, d[0] - d[2], even2), even1 + odd1,         even1 - odd1,
            Mad(2, odd2, even2),        Mad(-2, odd2, even2), Mad(-4, odd2, d[5] - d[3])};
  }
};

struct OutputTransform {
  HWY_INLINE Line<3> operator()(const Line<5>& m) const {
    const Vec sum = m[1] + m[2];
    return {m[0] + sum + m[3], Mad(2, m[3], m[1] - m[2]), Mad(4, m[3], sum) + m[4]};
  }
  HWY_INLINE Line<4> operator()(const Line<6>& m) const {
    const Vec sum1 = m[1] + m[2], difference1 = m[1] - m[2];
    const Vec sum2 = m[3] + m[4], difference2 = m[3] - m[4];
    return {m[0] + sum1 + sum2, Mad(2, difference2, difference1), Mad(4, sum2, sum1),
            Mad(8, difference2, difference1) + m[5]};
  }
};

// Applies `transform` down the columns of a square, then along the rows.
template <typename V, int kFrom, int kTo, typename Transform, typename Load, typename Store>
HWY_INLINE void TransformSquare(Transform transform, Load load, Store store) {
  Line<kFrom, V> rows[kTo]{};
#pragma GCC unroll 6
  for (int x = 0; x < kFrom; ++x) {
    Line<kFrom, V> column{};
#pragma GCC unroll 6
    for (int y = 0; y < kFrom; ++y) column[y] = load(y, x);
    const Line<kTo, V> result = transform(column);
#pragma GCC unroll 6
    for (int y = 0; y < kTo; ++y) rows[y][x] = result[y];
  }
#pragma GCC unroll 6
  for (int y = 0; y < kTo; ++y) {
    const Line<kTo, V> result = transform(rows[y]);
#pragma GCC unroll 6
    for (int x = 0; x < kTo; ++x) store(y, x, result[x]);
  }
}

// A square of pixels that may reach past the image.
struct Square {
  int64_t first_pixel;  // Counted through the batch.
  int64_t width;        // The image's.
  uint32_t rows;        // Bit k is set if row k is on the image.
  uint32_t columns;

  bool Has(int y, int x) const { return (rows >> y & 1) && (columns >> x & 1); }
  int64_t Pixel(int y, int x) const { return first_pixel + y * width + x; }
};

// Walks the tiles of a batch in order.
template <int kTile>
class TileCursor {
 public:
  explicit TileCursor(Images images) : images_(images) {}

  int64_t total() const {
    return int64_t{images_.count} * ((images_.height + kTile - 1) / kTile) *
           ((images_.width + kTile - 1) / kTile);
  }

  // Where the next tile begins in its image.
  int top() const { return top_; }
  int left() const { return left_; }

  // The next tile, with `margin` pixels around it.
  Square Next(int margin) {
    const auto on_image = [&](int start, int length) {
      const int count = std::min(length - start, kTile + margin) + margin;
      return ((1U << count) - 1) & (start < margin ? ~1U : ~0U);
    };
    const Square square = {
        (image_ * images_.height + top_ - margin) * images_.width + left_ - margin, images_.width,
        on_image(top_, images_.height), on_image(left_, images_.width)};
    left_ += kTile;
    if (left_ < images_.width) return square;
    left_ = 0;
    top_ += kTile;
    if (top_ < images_.height) return square;
    top_ = 0;
    ++image_;
    return square;
  }

 private:
  Images images_;
  int64_t image_ = 0;
  int top_ = 0;
  int left_ = 0;
};

// Room for `count` matrices of `rows` by `columns`, which lasts until this thread's next call.
class Matrices {
 public:
  Matrices(int count, int64_t rows, int64_t columns)
      // The matrices lie an odd number of cache lines apart, so they spread over all the cache's
      // sets.
      : stride_(rows * columns | kChannelMultiple) {
    thread_local AlignedVector<float> memory;
    if (std::ssize(memory) < count * stride_) memory.resize(count * stride_);
    data_ = memory.data();
  }

  float* operator[](int index) const { return data_ + index * stride_; }
  int64_t stride() const { return stride_; }

 private:
  int64_t stride_;
  float* data_;
};

// Transforms a square of `image` into one row of each of kPatch² matrices, `stride` apart.
template <int kSide, int kPatch, typename Transform>
HWY_INLINE void TransformIn(Transform transform, const Square square, const float* image,
                            int64_t channels, float* row, int64_t stride) {
  for (int64_t c = 0; c < channels; c += kLanes) {
    float* out = row + c;
    TransformSquare<Vec, kSide, kPatch>(
        transform,
        [&](int y, int x) HWY_ATTR {
          return square.Has(y, x) ? hn::LoadU(kTag, image + square.Pixel(y, x) * channels + c)
                                  : hn::Zero(kTag);
        },
        [&](int, int, Vec value) HWY_ATTR {
          hn::Store(value, kTag, out);
          out += stride;
        });
  }
}

}  // namespace kifumill::core::HWY_NAMESPACE::winograd
HWY_AFTER_NAMESPACE();

#endif
