#pragma once

// A kernel's file includes this before Highway, which then compiles it once for each KernelPath.

#include <array>

#include "core/kernels/kernel_path.h"

#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

// The copy of `function` for `path`.
#define KIFUMILL_KERNEL(path, function)                          \
  std::array<decltype(&HWY_STATIC_DISPATCH(function)), 3>{       \
      &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
      HWY_CHOOSE_AVX3(function)}[static_cast<int>(path)]
