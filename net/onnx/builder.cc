#include "net/onnx/builder.h"

namespace kifumill::net {
namespace {

// Old enough for every current runtime.
constexpr int kOnnxOpset = 13;
constexpr int kOnnxFormatVersion = 7;

onnx::TensorProto::DataType OnnxType(core::DType dtype) {
  switch (dtype) {
    case core::DType::kFloat32:
      return onnx::TensorProto::FLOAT;
    case core::DType::kInt32:
      return onnx::TensorProto::INT32;
    case core::DType::kInt64:
      return onnx::TensorProto::INT64;
    case core::DType::kBool:
      return onnx::TensorProto::BOOL;
    default:
      Fail("ONNX has no tensors of {}", Name(dtype));
  }
}

void FillValueInfo(const std::string& name, const core::TensorSpec& spec,
                   onnx::ValueInfoProto& info) {
  info.set_name(name);
  onnx::TypeProto::Tensor& type = *info.mutable_type()->mutable_tensor_type();
  type.set_elem_type(OnnxType(spec.dtype));
  for (const int64_t size : spec.shape) {
    auto& dimension = *type.mutable_shape()->add_dim();
    size == core::kUnknown ? dimension.set_dim_param("batch") : dimension.set_dim_value(size);
  }
}

void FillAttribute(const core::Attribute& value, onnx::AttributeProto& attribute) {
  if (const auto* list = std::get_if<core::IntList>(&value)) {
    attribute.set_type(onnx::AttributeProto::INTS);
    attribute.mutable_ints()->Add(list->begin(), list->end());
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    attribute.set_type(onnx::AttributeProto::STRING);
    attribute.set_s(*text);
  } else {
    const auto* dtype = std::get_if<core::DType>(&value);
    attribute.set_type(onnx::AttributeProto::INT);
    attribute.set_i(dtype ? int64_t{OnnxType(*dtype)} : std::get<int64_t>(value));
  }
}

}  // namespace

OnnxBuilder::OnnxBuilder() {
  model_.set_ir_version(kOnnxFormatVersion);
  model_.add_opset_import()->set_version(kOnnxOpset);
  model_.set_producer_name("kifumill");
  model_.mutable_graph()->set_name("network");
}

void OnnxBuilder::DeclareInput(const std::string& name, const core::TensorSpec& spec) {
  FillValueInfo(name, spec, *model_.mutable_graph()->add_input());
  names_.insert(name);
}

void OnnxBuilder::DeclareOutput(const std::string& name, const core::TensorSpec& spec) {
  FillValueInfo(name, spec, *model_.mutable_graph()->add_output());
  names_.insert(name);
}

void OnnxBuilder::SetOutput(const std::string& name, const std::string& tensor) {
  onnx::NodeProto& node = *model_.mutable_graph()->add_node();
  node.set_name(name);
  node.set_op_type("Identity");
  node.add_input(tensor);
  node.add_output(name);
}

void OnnxBuilder::SetMetadata(const std::string& key, std::string_view value) {
  onnx::StringStringEntryProto& entry = *model_.add_metadata_props();
  entry.set_key(key);
  entry.set_value(std::string(value));
}

std::string OnnxBuilder::Constant(const core::Tensor& value) {
  onnx::TensorProto& tensor = *model_.mutable_graph()->add_initializer();
  tensor.set_name(UniqueName());
  tensor.set_data_type(OnnxType(value.dtype()));
  tensor.mutable_dims()->Add(value.shape().begin(), value.shape().end());
  tensor.set_raw_data(std::string(value.bytes()));
  return tensor.name();
}

std::string OnnxBuilder::Apply(const std::string& op, const Names& inputs,
                               const core::Attributes& attributes) {
  return Apply(op, inputs, attributes, 1)[0];
}

OnnxBuilder::Names OnnxBuilder::Apply(const std::string& op, const Names& inputs,
                                      const core::Attributes& attributes, size_t outputs) {
  onnx::NodeProto& node = *model_.mutable_graph()->add_node();
  node.set_op_type(op);
  for (const std::string& input : inputs) node.add_input(input);
  for (size_t i = 0; i < outputs; ++i) node.add_output(UniqueName());
  node.set_name(node.output(0));
  for (const auto& [name, value] : attributes) {
    onnx::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(name);
    FillAttribute(value, attribute);
  }
  return {node.output().begin(), node.output().end()};
}

std::string OnnxBuilder::UniqueName() {
  std::string name = stem_;
  while (name.empty() || !names_.insert(name).second) {
    name = fmt::format("{}:{}", name, names_.size());
  }
  return name;
}

}  // namespace kifumill::net
