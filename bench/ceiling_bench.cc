// Prints, as JSON, the multiply-adds a second that one core reaches on registers alone.

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "base/clock.h"
#include "core/kernels/amx.h"
#include "core/kernels/extensions.h"

#ifdef __x86_64__

// Twelve independent sums hide the instruction's latency.
#define MEASURE(instruction, reg, products)                                                    \
  Measure(products, [] {                                                                       \
    asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction " %%" reg "14, %%" reg       \
                 "15, %%" reg "\\n\n.endr" ::                                                  \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                       "xmm9", "xmm10", "xmm11");                                              \
  })
#define MEASURE_TILES(instruction, products)                    \
  Measure(products, [] {                                        \
    asm volatile(".irp n,0,1,2,3,0,1,2,3,0,1,2,3\n" instruction \
                 " %%tmm6, %%tmm4, %%tmm\\n\n.endr" ::);        \
  })

namespace {

template <typename Twelve>
double Measure(int products, Twelve twelve) {
  const int rounds = std::min(2'000'000, 500'000'000 / products);
  double best = 0;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const kifumill::Stopwatch clock;
    for (int i = 0; i < rounds; ++i) twelve();
    best = std::max(best, 12.0 * products * rounds / clock.seconds());
  }
  return best;
}

double MeasureAmx(kifumill::core::AmxType type) {
  const kifumill::core::AmxTiles tiles(kifumill::core::kTileWords);
  return type == kifumill::core::AmxType::kInt8 ? MEASURE_TILES("tdpbusd", 16 * 16 * 64)
                                                : MEASURE_TILES("tdpbf16ps", 16 * 16 * 32);
}

}  // namespace

int main() {
  using namespace kifumill::core;
  const KernelPath path = BestKernelPath();
  const bool wide = path == KernelPath::kAvx512;
  const double fp32 = wide                        ? MEASURE("vfmadd231ps", "zmm", 16)
                      : path == KernelPath::kAvx2 ? MEASURE("vfmadd231ps", "ymm", 8)
                                                  : 0;
  const double bf16 = HasAmx(path)     ? MeasureAmx(AmxType::kBf16)
                      : SupportsBf16() ? MEASURE("vdpbf16ps", "zmm", 32)
                                       : 0;
  const double int8 = HasAmx(path)     ? MeasureAmx(AmxType::kInt8)
                      : !HasDots(path) ? 0
                      : wide           ? MEASURE("vpdpbusd", "zmm", 64)
                                       : MEASURE("%{vex%} vpdpbusd", "ymm", 32);
  fmt::print("{{\"fp32\": {:.0f}, \"bf16\": {:.0f}, \"int8\": {:.0f}}}\n", fp32, bf16, int8);
}

#else

int main() { fmt::print("{{\"fp32\": 0, \"bf16\": 0, \"int8\": 0}}\n"); }

#endif
