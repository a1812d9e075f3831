// Prints, as JSON, the multiply-adds a second that one core reaches on registers alone.

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "base/clock.h"
#include "core/kernels/kernel_path.h"

#ifdef __x86_64__

// Twelve independent sums hide the instruction's latency.
#define MEASURE(instruction, reg, products)                                                    \
  Measure(products, [] {                                                                       \
    asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instruction " %%" reg "14, %%" reg       \
                 "15, %%" reg "\\n\n.endr" ::                                                  \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                       "xmm9", "xmm10", "xmm11");                                              \
  })

namespace {

template <typename Twelve>
double Measure(int products, Twelve twelve) {
  constexpr int kRounds = 2'000'000;
  double best = 0;
  for (int attempt = 0; attempt < 20; ++attempt) {
    const kifumill::Stopwatch clock;
    for (int i = 0; i < kRounds; ++i) twelve();
    best = std::max(best, 12.0 * products * kRounds / clock.seconds());
  }
  return best;
}

}  // namespace

int main() {
  using namespace kifumill::core;
  const KernelPath path = BestKernelPath();
  const double fp32 = path == KernelPath::kAvx512 ? MEASURE("vfmadd231ps", "zmm", 16)
                      : path == KernelPath::kAvx2 ? MEASURE("vfmadd231ps", "ymm", 8)
                                                  : 0;
  fmt::print("{{\"fp32\": {:.0f}, \"bf16\": {:.0f}, \"int8\": {:.0f}}}\n", fp32,
             SupportsBf16() ? MEASURE("vdpbf16ps", "zmm", 32) : 0,
             SupportsVnni() ? MEASURE("vpdpbusd", "zmm", 64) : 0);
}

#else

int main() { fmt::print("{{\"fp32\": 0, \"bf16\": 0, \"int8\": 0}}\n"); }

#endif
