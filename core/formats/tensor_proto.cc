#include "core/formats/tensor_proto.h"

#include "proto/tensor.pb.h"

namespace kifumill::core {
namespace {

template <typename T>
const auto& ListOf(const proto::TensorProto& message) {
  if constexpr (std::is_same_v<T, float>) return message.float_val();
  if constexpr (std::is_same_v<T, int32_t>) return message.int_val();
  if constexpr (std::is_same_v<T, int64_t>) return message.int64_val();
  if constexpr (std::is_same_v<T, bool>) return message.bool_val();
}

}  // namespace

void ToProto(const Shape& shape, proto::TensorShapeProto& message) {
  for (const int64_t size : shape) message.add_dim()->set_size(size);
}

void ToProto(const Tensor& tensor, proto::TensorProto& message) {
  message.set_dtype(static_cast<int32_t>(tensor.dtype()));
  ToProto(tensor.shape(), *message.mutable_tensor_shape());
  message.set_tensor_content(std::string(tensor.bytes()));
}

Shape FromProto(const proto::TensorShapeProto& message) {
  Shape shape;
  for (const auto& dimension : message.dim()) shape.push_back(dimension.size());
  NumElements(shape);
  return shape;
}

Tensor FromProto(const proto::TensorProto& message) {
  const TensorSpec spec = {static_cast<DType>(message.dtype()), FromProto(message.tensor_shape())};
  if (!message.tensor_content().empty()) return Tensor::FromBytes(spec, message.tensor_content());

  Tensor tensor = Tensor::Zeros(spec);
  VisitType(spec.dtype, [&]<typename T>(T) {
    const auto& list = ListOf<T>(message);
    if (list.size() > tensor.size()) Fail("{} values do not fit {}", list.size(), Format(spec));
    if (list.empty()) return;
    T* rest = std::copy(list.begin(), list.end(), tensor.mutable_data<T>());
    std::fill_n(rest, tensor.size() - list.size(), list[list.size() - 1]);
  });
  return tensor;
}

}  // namespace kifumill::core
