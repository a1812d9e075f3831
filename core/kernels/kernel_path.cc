#include "core/kernels/kernel_path.h"

#include <hwy/targets.h>

#include "base/error.h"

namespace kifumill::core {

std::string_view Name(KernelPath path) {
  return path == KernelPath::kAvx512 ? "avx512" : path == KernelPath::kAvx2 ? "avx2" : "portable";
}

KernelPath ParseKernelPath(std::string_view name) {
  if (name == "auto") return BestKernelPath();
  for (const KernelPath path : SupportedKernelPaths()) {
    if (Name(path) == name) return path;
  }
  Fail("this CPU has no \"{}\" kernels; its best are {}", name, Name(BestKernelPath()));
}

std::vector<KernelPath> SupportedKernelPaths() {
  static const int64_t kTargets = hwy::SupportedTargets();
  std::vector<KernelPath> paths = {KernelPath::kPortable};
  if (kTargets & HWY_AVX2) paths.push_back(KernelPath::kAvx2);
  if (kTargets & HWY_AVX3) paths.push_back(KernelPath::kAvx512);
  return paths;
}

KernelPath BestKernelPath() { return SupportedKernelPaths().back(); }

#if HWY_ARCH_X86_64
bool SupportsBf16() { return __builtin_cpu_supports("avx512bf16"); }
bool SupportsVnni() { return __builtin_cpu_supports("avx512vnni"); }
#else
bool SupportsBf16() { return false; }
bool SupportsVnni() { return false; }
#endif

}  // namespace kifumill::core
