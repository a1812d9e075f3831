#include "core/kernels/amx.h"

#include <algorithm>

#include "core/kernels/aligned_vector.h"
#include "core/kernels/kernel_path.h"

// Tiles 0 to 3 are the sums, 4 and 5 are of `a`, and 6 and 7 of `b`. GCC's intrinsics do not tell
// it what memory they touch, hence the assembly.
#ifdef __x86_64__
#define KIFUMILL_AMX(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define KIFUMILL_AMX(...) __builtin_trap()
#endif

namespace kifumill::core {
namespace {

constexpr int64_t kRowBytes = 4 * kTileWords;

template <int kTile>
void LoadTile([[maybe_unused]] AmxTiles::Matrix from, [[maybe_unused]] int64_t row,
              [[maybe_unused]] int64_t word) {
  KIFUMILL_AMX("tileloadd (%0,%1), %%tmm%c2" : : "r"(static_cast<const char*>(from.data) +
                                                     row * from.stride + 4 * word),
               "r"(from.stride), "i"(kTile));
}

template <int kTile>
void StoreTile([[maybe_unused]] char* to, [[maybe_unused]] int64_t stride) {
  KIFUMILL_AMX("tilestored %%tmm%c2, (%0,%1)" : : "r"(to), "r"(stride), "i"(kTile));
}

template <int kTile>
void MultiplyInto(AmxType type) {
  if (type == AmxType::kInt8) {  // NOLINT(bugprone-branch-clone): it cannot read assembly.
    KIFUMILL_AMX("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kTile), "i"(4 + kTile / 2),
                 "i"(6 + kTile % 2));
  } else {
    KIFUMILL_AMX("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kTile), "i"(4 + kTile / 2),
                 "i"(6 + kTile % 2));
  }
}

// As few blocks as cover the image, and no higher than that needs.
int64_t RowsFor(Images images) {
  const int64_t pixels = images.height * (images.width + 1) - 1;
  const int64_t tiles = PadChannels(pixels, kAmxBlock) / kTileWords;
  return (pixels + tiles - 1) / tiles;
}

}  // namespace

AmxTiles::AmxTiles(int64_t rows) : rows_(rows) {
  struct alignas(64) {
    uint8_t palette = 1;
    uint8_t unused[15] = {};
    uint16_t row_bytes[16] = {};
    uint8_t rows[16] = {};
  } shapes;
  std::fill_n(shapes.row_bytes, 8, kRowBytes);
  std::fill_n(shapes.rows, 6, rows);
  std::fill_n(shapes.rows + 6, 2, kTileWords);
  KIFUMILL_AMX("ldtilecfg %0" : : "m"(shapes));
}

AmxTiles::~AmxTiles() { KIFUMILL_AMX("tilerelease" : :); }

void AmxTiles::Zero() {
  KIFUMILL_AMX("tilezero %%tmm0\n tilezero %%tmm1\n tilezero %%tmm2\n tilezero %%tmm3" : :);
}

void AmxTiles::AddProduct(AmxType type, Matrix a, Matrix b, int64_t depth) {
  for (int64_t word = 0; word < depth; word += kTileWords) {
    LoadTile<4>(a, 0, word);
    LoadTile<6>(b, word, 0);
    MultiplyInto<0>(type);
    LoadTile<7>(b, word, kTileWords);
    MultiplyInto<1>(type);
    LoadTile<5>(a, rows_, word);
    MultiplyInto<2>(type);
    MultiplyInto<3>(type);
  }
}

void AmxTiles::Load(Matrix sums) {
  LoadTile<0>(sums, 0, 0);
  LoadTile<1>(sums, 0, kTileWords);
  LoadTile<2>(sums, rows_, 0);
  LoadTile<3>(sums, rows_, kTileWords);
}

void AmxTiles::Store(void* sums, int64_t stride) {
  char* first = static_cast<char*>(sums);
  StoreTile<0>(first, stride);
  StoreTile<1>(first + kRowBytes, stride);
  StoreTile<2>(first + rows_ * stride, stride);
  StoreTile<3>(first + rows_ * stride + kRowBytes, stride);
}

AmxImage::AmxImage(Images images, int64_t pixel_bytes)
    : height_(images.height),
      pitch_(images.width + 1),
      pixel_bytes_(pixel_bytes),
      tiles_(RowsFor(images)) {
  const int64_t covered = PadChannels(height_ * pitch_ - 1, 2 * tiles_.rows());
  const int64_t image_bytes =
      PadChannels((covered + 2 * pitch_ + 2) * pixel_bytes + kRowBytes, kRowBytes);
  thread_local AlignedVector<std::byte> memory;
  memory.resize(std::max<size_t>(memory.size(), image_bytes + covered * kAmxBlock * 4));
  pixels_ = memory.data();
  sums_ = std::fill_n(pixels_, image_bytes, std::byte());
}

int64_t AmxImage::SumBlock(AmxType type, const void* weights, int64_t first) {
  constexpr int64_t kStride = 4 * kAmxBlock;
  const int64_t depth = PadChannels(3 * pixel_bytes_ / 4, kTileWords);
  tiles_.Zero();
  for (int tap_row = 0; tap_row < 3; ++tap_row) {
    tiles_.AddProduct(type, {pixels_ + (first + tap_row * pitch_) * pixel_bytes_, pixel_bytes_},
                      {static_cast<const char*>(weights) + tap_row * depth * kStride, kStride},
                      depth);
  }
  tiles_.Store(sums_ + first * kStride, kStride);
  return first + 2 * tiles_.rows();
}

}  // namespace kifumill::core
