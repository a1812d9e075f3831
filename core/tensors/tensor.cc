#include "core/tensor.h"

#include <cmath>
#include <limits>

#include "core/tensors/buffer_pool.h"
#include "core/tensors/parallel_walk.h"
#include "core/variable_storage.h"

namespace kifumill::core {
namespace {

template <typename To, typename From>
To Convert(From value) {
  if constexpr (std::is_floating_point_v<From> && IsInteger(DTypeOf<To>())) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
  }
  return static_cast<To>(value);
}

// Calls copy(piece, offset in the piece, offset in the whole, size), in bytes, for each run that is
// contiguous in both.
template <typename Copy>
void ForEachRun(const Tensor& whole, std::span<const Tensor> pieces, int axis, Copy&& copy) {
  if (whole.size() == 0) return;
  const int64_t outer = NumElements(std::span(whole.shape()).first(axis));
  size_t offset = 0;
  for (int64_t i = 0; i < outer; ++i) {
    for (size_t piece = 0; piece < pieces.size(); ++piece) {
      const size_t run = pieces[piece].bytes().size() / outer;
      copy(piece, i * run, offset, run);
      offset += run;
    }
  }
}

}  // namespace

Tensor Tensor::ToHold(size_t count, DType dtype, const Shape& shape) {
  Tensor tensor = Uninitialized({dtype, shape});
  if (tensor.size() != count) Fail("{} values do not fill shape {}", count, Format(shape));
  return tensor;
}

Tensor Tensor::Uninitialized(const TensorSpec& spec) {
  Tensor tensor;
  tensor.spec_ = spec;
  tensor.size_ = NumElements(spec.shape);
  if (tensor.size_ == kUnknown) Fail("a tensor cannot have the shape {}", Format(spec.shape));
  tensor.data_ = AllocateBuffer(tensor.size_ * SizeOf(spec.dtype));
  return tensor;
}

Tensor Tensor::Zeros(const TensorSpec& spec) {
  Tensor tensor = Uninitialized(spec);
  std::fill_n(tensor.mutable_bytes(), tensor.bytes().size(), 0);
  return tensor;
}

Tensor Tensor::FromBytes(const TensorSpec& spec, std::string_view bytes) {
  if (NumElements(spec.shape) * SizeOf(spec.dtype) != bytes.size()) {
    Fail("{} bytes do not fit {}", bytes.size(), Format(spec));
  }
  Tensor tensor = Uninitialized(spec);
  if (spec.dtype == DType::kBool) {
    std::ranges::transform(bytes, tensor.mutable_data<bool>(), [](char byte) { return byte != 0; });
  } else {
    std::ranges::copy(bytes, tensor.mutable_bytes());
  }
  return tensor;
}

Tensor Tensor::Handle(const std::shared_ptr<VariableStorage>& variable) {
  Tensor tensor;
  tensor.spec_ = {DType::kResource, variable->spec().shape};
  tensor.data_ = variable;
  return tensor;
}

std::shared_ptr<VariableStorage> Tensor::variable() const {
  return {data_, static_cast<VariableStorage*>(CheckedData(DType::kResource))};
}

void* Tensor::CheckedData(DType dtype) const {
  if (dtype != spec_.dtype) Fail("expected {}, but got {}", Name(dtype), Format(spec_));
  return data_.get();
}

std::vector<int64_t> Tensor::Integers() const {
  if (dtype() == DType::kInt64) return ToVector<int64_t>();
  return {data<int32_t>(), data<int32_t>() + size_};
}

std::string_view Tensor::bytes() const {
  return {static_cast<const char*>(data_.get()), size_ * SizeOf(dtype())};
}

Tensor Tensor::Reshaped(const Shape& shape) const {
  if (NumElements(shape) != size_) Fail("cannot reshape {} to {}", Format(spec_), Format(shape));
  Tensor tensor = *this;
  tensor.spec_.shape = shape;
  return tensor;
}

Tensor Tensor::CastTo(DType dtype) const {
  if (dtype == spec_.dtype) return *this;
  Tensor result = Uninitialized({dtype, shape()});
  VisitType(spec_.dtype, [&]<typename From>(From) {
    VisitType(dtype, [&]<typename To>(To) {
      std::ranges::transform(values<From>(), result.mutable_data<To>(),
                             [](From value) { return Convert<To>(value); });
    });
  });
  return result;
}

void Tensor::Unshare() {
  // use_count() orders nothing. Changing the count does, so that a reader on another thread is
  // done before we write.
  const bool shared = is_shared();
  const Tensor original = *this;
  if (shared) *this = FromBytes(original.spec(), original.bytes());
}

bool IsFinite(const Tensor& tensor) {
  return tensor.dtype() != DType::kFloat32 ||
         std::ranges::all_of(tensor.values(), [](float value) { return std::isfinite(value); });
}

std::string Format(const Tensor& tensor, int64_t max_values) {
  if (tensor.dtype() == DType::kResource) return "variable " + tensor.variable()->name();
  std::string text = Format(tensor.spec()) + "{";
  VisitType(tensor.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0; i < std::min(tensor.size(), max_values); ++i) {
      text += fmt::format("{}{}", i == 0 ? "" : ", ", tensor.data<T>()[i]);
    }
  });
  return text + (tensor.size() > max_values ? ", ...}" : "}");
}

std::vector<Tensor> SplitTensor(const Tensor& whole, int axis, std::span<const int64_t> sizes) {
  if (sizes.size() == 1) return {whole};
  std::vector<Tensor> pieces;
  TensorSpec spec = whole.spec();
  for (const int64_t size : sizes) {
    spec.shape[axis] = size;
    pieces.push_back(Tensor::Uninitialized(spec));
  }
  ForEachRun(whole, pieces, axis, [&](size_t piece, size_t at, size_t offset, size_t size) {
    std::copy_n(whole.bytes().data() + offset, size, pieces[piece].mutable_bytes() + at);
  });
  return pieces;
}

Tensor ConcatTensors(std::span<const Tensor> pieces, int axis) {
  if (pieces.size() == 1) return pieces[0];
  TensorSpec spec = pieces[0].spec();
  for (const Tensor& piece : pieces.subspan(1)) spec.shape[axis] += piece.shape()[axis];
  Tensor whole = Tensor::Uninitialized(spec);
  ForEachRun(whole, pieces, axis, [&](size_t piece, size_t at, size_t offset, size_t size) {
    std::copy_n(pieces[piece].bytes().data() + at, size, whole.mutable_bytes() + offset);
  });
  return whole;
}

Tensor BroadcastTensor(const Tensor& tensor, const Shape& shape) {
  if (tensor.size() == NumElements(shape)) return tensor.Reshaped(shape);
  std::vector<int64_t> strides = RowMajorStrides(tensor.shape());
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (tensor.shape()[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), shape.size() - strides.size(), 0);

  Tensor result = Tensor::Uninitialized({tensor.dtype(), shape});
  VisitType(tensor.dtype(), [&]<typename T>(T) {
    const T* in = tensor.data<T>();
    T* out = result.mutable_data<T>();
    ForEachStridedInParallel(shape, strides,
                             [=](int64_t index, int64_t from) { out[index] = in[from]; });
  });
  return result;
}

}  // namespace kifumill::core
