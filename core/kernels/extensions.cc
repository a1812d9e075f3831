#include "core/kernels/extensions.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <cstdlib>

#include "base/error.h"
#include "base/platform.h"
#include "base/text.h"

namespace kifumill::core {
namespace {

struct Extensions {
  bool portable_dots = false;
  bool avx2_dots = false;
  bool avx512_dots = false;
  bool bf16 = false;
  bool fast_bf16_vectors = false;
  bool amx = false;
};

Extensions OfThisCpu() {
#ifdef __x86_64__
  // Older compilers' __builtin_cpu_supports knows neither AMX nor AVX-VNNI.
  unsigned first[4] = {}, second[4] = {};
  __get_cpuid_count(7, 0, &first[0], &first[1], &first[2], &first[3]);
  __get_cpuid_count(7, 1, &second[0], &second[1], &second[2], &second[3]);
  constexpr unsigned kAmxBits = 1 << 22 | 1 << 24 | 1 << 25;
  __builtin_cpu_init();
  return {.avx2_dots = (second[0] & 1 << 4) != 0,
          .avx512_dots = __builtin_cpu_supports("avx512vnni") != 0,
          .bf16 = __builtin_cpu_supports("avx512bf16") != 0,
          .fast_bf16_vectors = __builtin_cpu_is("amd") != 0,
          .amx = (first[3] & kAmxBits) == kAmxBits && platform::EnableAmx()};
#else
  return {.portable_dots = platform::HasArmDotProducts()};
#endif
}

const Extensions& Usable() {
  static const Extensions kUsable = [] {
    Extensions has = OfThisCpu();
    const char* hidden = std::getenv("KIFUMILL_WITHOUT");
    for (const std::string_view name : Split(hidden ? hidden : "", ", ")) {
      if (name == "amx") {
        has.amx = false;
      } else if (name == "bf16") {
        has.bf16 = false;
      } else if (name == "dots") {
        has.portable_dots = has.avx2_dots = has.avx512_dots = false;
      } else {
        Fail("KIFUMILL_WITHOUT names \"{}\", which is not amx, bf16 or dots", Excerpt(name));
      }
    }
    return has;
  }();
  return kUsable;
}

}  // namespace

bool SupportsBf16() { return Usable().bf16; }
bool SupportsVnni() { return Usable().avx512_dots; }

bool HasDots(KernelPath path) {
  return path == KernelPath::kAvx512 ? Usable().avx512_dots
         : path == KernelPath::kAvx2 ? Usable().avx2_dots
                                     : Usable().portable_dots;
}

bool HasAmx(KernelPath path) { return path == KernelPath::kAvx512 && Usable().amx; }

bool HasFastBf16(KernelPath path) {
  return path == KernelPath::kAvx512 && Usable().bf16 &&
         (Usable().amx || Usable().fast_bf16_vectors);
}

}  // namespace kifumill::core
