#include "core/graph.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "core/ops/op.h"

namespace kifumill::core {
namespace {

struct AttributeFormatter {
  template <typename T>
  std::string operator()(const T& value) const {
    return fmt::format("{}", value);
  }
  std::string operator()(const IntList& list) const {
    return fmt::format("[{}]", fmt::join(list, ","));
  }
  std::string operator()(DType dtype) const { return Name(dtype); }
  std::string operator()(const ShapeAttribute& value) const { return Format(value.shape); }
  std::string operator()(const Tensor& tensor) const { return Format(tensor); }
  std::string operator()(const GraphPtr& body) const {
    const std::string text = Format(*body);
    return fmt::format("{{\n    {}\n}}", fmt::join(kifumill::Split(text, "\n"), "\n    "));
  }
};

std::string ShortName(const Graph& graph, Output tensor) {
  return tensor.port == 0 ? graph.node(tensor).name : graph.TensorName(tensor);
}

}  // namespace

std::string_view Node::op() const { return def->name; }

Output Graph::Add(std::string_view name, std::string_view op, std::vector<Output> inputs,
                  Attributes attributes) {
  const OpDef* def = FindOp(op);
  if (!def) Fail("node \"{}\" has the unknown op \"{}\"", name, op);

  std::vector<Operand> operands;
  for (const Output input : inputs) {
    const Node& source = node(input);
    const bool is_shape = source.op() == "Shape";
    operands.push_back(
        {&spec(input), constant(input), is_shape ? &spec(source.inputs[0]).shape : nullptr});
  }
  Specs specs = NamingNode(name, op, [&] { return def->Infer(operands, attributes); });

  const Output first = {static_cast<int>(nodes_.size()), 0};
  nodes_.push_back(
      {UniqueName(name), def, std::move(inputs), std::move(attributes), std::move(specs)});
  by_name_[nodes_.back().name] = first.node;
  if (op == "Placeholder") inputs_.push_back(first);
  return first;
}

Output Graph::AddPlaceholder(std::string_view name, const TensorSpec& spec) {
  return Add(name, "Placeholder", {},
             {{"dtype", spec.dtype}, {"shape", ShapeAttribute{spec.shape}}});
}

Output Graph::AddConstant(std::string_view name, const Tensor& value) {
  return Add(name, "Const", {}, {{"dtype", value.dtype()}, {"value", value}});
}

std::string Graph::UniqueName(std::string_view name) {
  std::string unique(name);
  if (!by_name_.contains(unique)) return unique;
  int& suffix = last_suffix_[unique];
  while (by_name_.contains(unique = fmt::format("{}_{}", name, suffix + 1))) ++suffix;
  return unique;
}

const Tensor* Graph::constant(Output tensor) const {
  const Node& source = node(tensor);
  return source.op() == "Const" ? &source.attributes.Get<Tensor>("value") : nullptr;
}

std::vector<std::string> Graph::OperationNames() const {
  std::vector<std::string> names;
  names.reserve(nodes_.size());
  for (const Node& node : nodes_) names.push_back(node.name);
  return names;
}

const Node& Graph::FindOperation(std::string_view name) const {
  const auto found = by_name_.find(std::string(name));
  if (found == by_name_.end()) Fail("the graph has no operation \"{}\"", name);
  return nodes_[found->second];
}

Output Graph::FindTensor(std::string_view name) const {
  const size_t colon = name.rfind(':');
  if (colon == std::string_view::npos) {
    Fail("\"{0}\" would name an operation; a tensor's name looks like \"{0}:0\"", name);
  }
  const Node& node = FindOperation(name.substr(0, colon));
  const int port = ParseNumber<int>(name.substr(colon + 1)).value_or(-1);
  if (port < 0 || port >= std::ssize(node.outputs)) Fail("the graph has no tensor \"{}\"", name);
  return {static_cast<int>(&node - nodes_.data()), port};
}

std::string Graph::TensorName(Output tensor) const {
  return fmt::format("{}:{}", node(tensor).name, tensor.port);
}

std::vector<bool> Graph::NeededNodes(bool and_effects) const {
  std::vector<bool> needed(nodes_.size());
  for (const Output output : outputs_) needed[output.node] = true;
  for (size_t i = nodes_.size(); i-- > 0;) {
    if (and_effects && nodes_[i].def->stateful) needed[i] = true;
    if (!needed[i]) continue;
    for (const Output input : nodes_[i].inputs) needed[input.node] = true;
  }
  return needed;
}

std::string Format(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes()) {
    std::vector<std::string> specs;
    std::vector<std::string> arguments;
    specs.reserve(node.outputs.size());
    arguments.reserve(node.inputs.size());
    for (const TensorSpec& spec : node.outputs) specs.push_back(Format(spec));
    for (const Output input : node.inputs) arguments.push_back(ShortName(graph, input));
    for (const auto& [name, value] : node.attributes) {
      const bool shown_by_spec = name == "dtype" || name == "shape";
      if (shown_by_spec || name.starts_with('_')) continue;
      arguments.push_back(name + "=" + std::visit(AttributeFormatter(), value));
    }
    text += fmt::format("{}{}{} = {}({})\n", node.name, specs.empty() ? "" : ": ",
                        fmt::join(specs, ", "), node.op(), fmt::join(arguments, ", "));
  }
  text += "return";
  for (const Output& output : graph.outputs()) {
    text += (&output == graph.outputs().data() ? " " : ", ") + ShortName(graph, output);
  }
  return text + "\n";
}

}  // namespace kifumill::core
