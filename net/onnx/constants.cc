#include "net/onnx/constants.h"

namespace kifumill::net {
namespace {

using core::IntList;

int64_t Arithmetic(std::string_view op, int64_t a, int64_t b) {
  if (op == "Add") return core::WrappingAdd(a, b);
  if (op == "Sub") return core::WrappingAdd(a, core::WrappingMul<int64_t>(b, -1));
  if (op == "Mul") return core::WrappingMul(a, b);
  if (op == "Div" && b > 0) return a / b;
  Fail("no fused layer does this");
}

IntList OnLists(std::string_view op, const std::vector<IntList>& lists) {
  IntList result;
  const IntList& first = lists.at(0);
  if (op == "Concat") {
    for (const IntList& list : lists) result.insert(result.end(), list.begin(), list.end());
  } else if (op == "Gather") {
    for (const int64_t index : lists.at(1)) {
      result.push_back(first.at(index < 0 ? index + first.size() : index));
    }
  } else if (op == "Slice" && (lists.size() < 5 || lists[4] == IntList{1})) {
    const auto [start, end] = SliceBounds(lists.at(1).at(0), lists.at(2).at(0), std::ssize(first));
    result.assign(first.begin() + start, first.begin() + end);
  } else {
    if (lists.at(1).size() != 1) Fail("no fused layer does this");
    for (const int64_t number : first) result.push_back(Arithmetic(op, number, lists[1][0]));
  }
  return result;
}

}  // namespace

core::Tensor TensorOf(const onnx::TensorProto& tensor) {
  const core::Shape shape(tensor.dims().begin(), tensor.dims().end());
  const auto read = [&]<typename T>(const google::protobuf::RepeatedField<T>& listed) {
    const std::string_view bytes =
        tensor.has_raw_data() ? std::string_view(tensor.raw_data())
                              : std::string_view(reinterpret_cast<const char*>(listed.data()),
                                                 listed.size() * sizeof(T));
    return core::Tensor::FromBytes({core::DTypeOf<T>(), shape}, bytes);
  };
  if (tensor.data_type() == onnx::TensorProto::FLOAT) return read(tensor.float_data());
  if (tensor.data_type() == onnx::TensorProto::INT32) return read(tensor.int32_data());
  if (tensor.data_type() == onnx::TensorProto::INT64) return read(tensor.int64_data());
  Fail("the tensor \"{}\" is not of float32 or of integers", tensor.name());
}

core::Attributes AttributesOf(const onnx::NodeProto& node) {
  core::Attributes attributes;
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    core::Attribute& value = attributes[attribute.name()];
    if (attribute.has_i()) value = attribute.i();
    if (attribute.has_f()) value = attribute.f();
    if (attribute.has_s()) value = attribute.s();
    if (attribute.has_t()) value = TensorOf(attribute.t());
    if (attribute.ints_size() > 0)
      value = IntList(attribute.ints().begin(), attribute.ints().end());
  }
  return attributes;
}

core::Tensor ComputeOnShapes(std::string_view op, const std::vector<core::Tensor>& inputs) {
  constexpr int64_t kMaxLength = 16;
  std::vector<IntList> lists;
  for (const core::Tensor& input : inputs) {
    if (input.size() > kMaxLength || input.shape().size() > 1) Fail("no fused layer does this");
    lists.push_back(input.Integers());
  }
  const core::Tensor result = core::Tensor::Vector(OnLists(op, lists));
  const bool is_scalar =
      op == "Gather" ? inputs[1].shape().empty()
                     : std::ranges::all_of(
                           inputs, [](const core::Tensor& input) { return input.shape().empty(); });
  return is_scalar ? result.Reshaped({}) : result;
}

std::pair<int64_t, int64_t> SliceBounds(int64_t start, int64_t end, int64_t size) {
  const auto place = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + size : index, 0, size);
  };
  return {place(start), std::max(place(start), place(end))};
}

}  // namespace kifumill::net
