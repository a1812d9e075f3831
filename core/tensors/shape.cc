#include "core/shape.h"

#include <algorithm>

namespace kifumill::core {

std::string Name(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
      return "float32";
    case DType::kInt32:
      return "int32";
    case DType::kInt64:
      return "int64";
    case DType::kBool:
      return "bool";
    case DType::kResource:
      return "resource";
  }
  return fmt::format("TensorFlow's type {}", static_cast<int>(dtype));
}

int64_t NumElements(std::span<const int64_t> shape) {
  if (shape.size() > kMaxRank) Fail("rank {} is over the limit of {}", shape.size(), kMaxRank);
  int64_t count = 1;
  int64_t least = 1;
  for (const int64_t size : shape) {
    if (size < kUnknown) Fail("a shape has the negative dimension {}", size);
    count *= std::clamp<int64_t>(size, 1, kMaxElements + 1);
    if (count > kMaxElements) {
      Fail("shape {} is over the limit of {} elements", Format(Shape(shape.begin(), shape.end())),
           kMaxElements);
    }
    least = std::min(least, size);
  }
  return least < 1 ? least : count;
}

std::vector<int64_t> RowMajorStrides(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

int NormalizeAxis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) Fail("axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

std::string Format(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) {
    text += (text.empty() ? "" : ",") + (size == kUnknown ? "?" : std::to_string(size));
  }
  return "[" + text + "]";
}

bool TensorSpec::Accepts(const TensorSpec& other) const {
  const auto fits = [](int64_t ours, int64_t theirs) { return ours == kUnknown || ours == theirs; };
  return dtype == other.dtype && std::ranges::equal(shape, other.shape, fits);
}

bool TensorSpec::IsCompatibleWith(const TensorSpec& other) const {
  const auto fits = [](int64_t a, int64_t b) { return a == b || a == kUnknown || b == kUnknown; };
  return dtype == other.dtype && std::ranges::equal(shape, other.shape, fits);
}

std::string Format(const TensorSpec& spec) { return Name(spec.dtype) + Format(spec.shape); }

}  // namespace kifumill::core
