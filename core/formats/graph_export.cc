#include "base/atomic_file.h"
#include "base/files.h"
#include "base/text.h"
#include "core/formats/tensor_proto.h"
#include "core/graph_def.h"
#include "core/ops/op.h"
#include "proto/graph.pb.h"
#include "proto/saved_model.pb.h"

namespace kifumill::core {
namespace {

using NodeDefs = google::protobuf::RepeatedPtrField<proto::NodeDef>;

proto::AttrValue& AttributeOf(proto::NodeDef& node, std::string_view name) {
  for (auto& attribute : *node.mutable_attr()) {
    if (attribute.key() == name) return *attribute.mutable_value();
  }
  proto::NodeDef::Attr& attribute = *node.add_attr();
  attribute.set_key(std::string(name));
  return *attribute.mutable_value();
}

// The attributes that follow from a node's inputs and outputs.
void SetTypeAttributes(const Graph& graph, const Node& node, proto::NodeDef& def) {
  const auto arguments = node.def->Arguments(node.inputs.size());
  const auto set_list = [&](std::string_view name) {
    return AttributeOf(def, name).mutable_list();
  };
  auto* input_types = node.op() == "If"      ? set_list("Tin")
                      : node.op() == "While" ? set_list("T")
                                             : nullptr;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto type = static_cast<int32_t>(graph.spec(node.inputs[i]).dtype);
    if (!arguments[i].type_attribute.empty()) {
      AttributeOf(def, arguments[i].type_attribute).set_type(type);
      if (arguments[i].in_list) AttributeOf(def, "N").set_i(static_cast<int64_t>(i) + 1);
    } else if (input_types) {
      input_types->add_type(type);
    }
  }
  if (node.op() != "If") return;
  auto* output_types = set_list("Tout");
  for (const TensorSpec& spec : node.outputs)
    output_types->add_type(static_cast<int32_t>(spec.dtype));
}

class Exporter {
 public:
  proto::GraphDef Export(const Graph& graph) {
    AddNodes(graph, /*in_function=*/false, *def_.mutable_node());
    // TensorFlow 1.14's version, so that Minigo reads our models too.
    def_.mutable_versions()->set_producer(38);
    return std::move(def_);
  }

 private:
  // In a function, placeholders are arguments and an output is known by its op's name for it.
  static std::string Reference(const Graph& graph, Output tensor, bool in_function) {
    const Node& node = graph.node(tensor);
    if (!in_function) return tensor.port == 0 ? node.name : graph.TensorName(tensor);
    if (node.op() == "Placeholder") return node.name;
    const auto names = kifumill::Split(node.def->outputs, " ");
    return names.size() == 1 ? fmt::format("{}:{}:{}", node.name, names[0], tensor.port)
                             : fmt::format("{}:{}:0", node.name, names[tensor.port]);
  }

  void AddNodes(const Graph& graph, bool in_function, NodeDefs& defs) {
    const Node* last_effect = nullptr;
    for (int index = 0; index < std::ssize(graph.nodes()); ++index) {
      const Node& node = graph.nodes()[index];
      if (in_function && node.op() == "Placeholder") continue;
      proto::NodeDef& def = *defs.Add();
      def.set_name(node.name);
      def.set_op(std::string(node.op()));
      for (const Output input : node.inputs) def.add_input(Reference(graph, input, in_function));
      const bool is_output = std::ranges::count(graph.outputs(), index, &Output::node) > 0;
      if (last_effect && (node.def->stateful || is_output)) def.add_input("^" + last_effect->name);
      if (node.def->stateful) last_effect = &node;

      SetTypeAttributes(graph, node, def);
      for (const auto& [name, value] : node.attributes) {
        if (name.starts_with('_')) continue;
        proto::AttrValue& attribute = AttributeOf(def, name);
        std::visit([&](const auto& content) { Set(content, attribute); }, value);
      }
    }
  }

  static void Set(bool value, proto::AttrValue& to) { to.set_b(value); }
  static void Set(int64_t value, proto::AttrValue& to) { to.set_i(value); }
  static void Set(float value, proto::AttrValue& to) { to.set_f(value); }
  static void Set(const std::string& value, proto::AttrValue& to) { to.set_s(value); }
  static void Set(DType value, proto::AttrValue& to) { to.set_type(static_cast<int32_t>(value)); }
  static void Set(const Tensor& value, proto::AttrValue& to) {
    ToProto(value, *to.mutable_tensor());
  }
  static void Set(const ShapeAttribute& value, proto::AttrValue& to) {
    ToProto(value.shape, *to.mutable_shape());
  }
  static void Set(const IntList& value, proto::AttrValue& to) {
    to.mutable_list()->mutable_i()->Assign(value.begin(), value.end());
  }

  void Set(const GraphPtr& body, proto::AttrValue& to) {
    auto& library = *def_.mutable_library();
    to.mutable_func()->set_name(fmt::format("body_{}", library.function_size()));
    proto::FunctionDef& function = *library.add_function();
    auto& signature = *function.mutable_signature();
    signature.set_name(to.func().name());
    signature.set_is_stateful(true);
    const auto describe = [&](proto::FunctionDef::ArgDef& argument, const std::string& name,
                              Output tensor) {
      argument.set_name(name);
      argument.set_type(static_cast<int32_t>(body->spec(tensor).dtype));
    };
    for (const Output input : body->inputs()) {
      describe(*signature.add_input_arg(), body->node(input).name, input);
    }
    for (const Output output : body->outputs()) {
      proto::FunctionDef::Ret& result = *function.add_ret();
      result.set_key(fmt::format("result{}", function.ret_size()));
      result.set_value(Reference(*body, output, true));
      describe(*signature.add_output_arg(), result.key(), output);
    }
    AddNodes(*body, /*in_function=*/true, *function.mutable_node_def());
  }

  proto::GraphDef def_;
};

void DescribeTensor(const Graph& graph, Output tensor, proto::SignatureDef::Entry& entry) {
  entry.set_key(graph.node(tensor).name);
  auto& info = *entry.mutable_value();
  info.set_name(graph.TensorName(tensor));
  info.set_dtype(static_cast<int32_t>(graph.spec(tensor).dtype));
  ToProto(graph.spec(tensor).shape, *info.mutable_tensor_shape());
}

}  // namespace

std::string ExportGraphDef(const Graph& graph) {
  return Exporter().Export(graph).SerializeAsString();
}

void WriteSavedModel(const Graph& frozen, const Path& folder) {
  for (const Node& node : frozen.nodes()) {
    if (node.op() == "VarHandleOp") Fail("freeze the variable \"{}\" before saving", node.name);
  }
  proto::SavedModel model;
  model.set_saved_model_schema_version(1);
  proto::MetaGraphDef& meta_graph = *model.add_meta_graphs();
  meta_graph.mutable_meta_info_def()->add_tags("serve");
  meta_graph.set_graph_def(ExportGraphDef(frozen));

  auto& entry = *meta_graph.add_signature_def();
  entry.set_key("serving_default");
  proto::SignatureDef& signature = *entry.mutable_value();
  signature.set_method_name("tensorflow/serving/predict");
  for (const Output input : frozen.inputs()) DescribeTensor(frozen, input, *signature.add_inputs());
  for (const Output output : frozen.outputs()) {
    DescribeTensor(frozen, output, *signature.add_outputs());
  }
  CreateDirectories(folder / "variables");
  WriteFileAtomically(folder / "saved_model.pb", model.SerializeAsString());
}

}  // namespace kifumill::core
