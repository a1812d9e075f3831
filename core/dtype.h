#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "base/error.h"

namespace kifumill::core {

// The values are TensorFlow's. A checkpoint may list others, whose tensors we cannot read.
enum class DType : int32_t { kFloat32 = 1, kInt32 = 3, kInt64 = 9, kBool = 10, kResource = 20 };

std::string Name(DType dtype);

template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, float>) return DType::kFloat32;
  if constexpr (std::is_same_v<T, int32_t>) return DType::kInt32;
  if constexpr (std::is_same_v<T, int64_t>) return DType::kInt64;
  if constexpr (std::is_same_v<T, bool>) return DType::kBool;
}

// Calls `visit` with a zero of the C++ type of `dtype`. Throws if there is none.
template <typename Visitor>
auto VisitType(DType dtype, Visitor&& visit) {
  switch (dtype) {
    case DType::kFloat32:
      return visit(float{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kBool:
      return visit(bool{});
    default:
      Fail("tensors of {} are not supported", Name(dtype));
  }
}

inline size_t SizeOf(DType dtype) {
  return VisitType(dtype, [](auto zero) { return sizeof zero; });
}

constexpr bool IsInteger(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }

// Integers wrap around, as they do in TensorFlow.
template <typename T>
T WrappingAdd(T a, T b) {
  if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<uint64_t>(a) + b);
  return a + b;
}
template <typename T>
T WrappingMul(T a, T b) {
  if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<uint64_t>(a) * b);
  return static_cast<T>(static_cast<float>(a) * b);
}

}  // namespace kifumill::core
