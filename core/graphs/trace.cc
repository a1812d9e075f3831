#include "core/graphs/trace.h"

#include <atomic>
#include <utility>

#include "core/ops/op.h"
#include "core/variable_storage.h"

namespace kifumill::core {
namespace {

thread_local Trace* current_trace = nullptr;
std::atomic<uint64_t> traces_begun = 0;

}  // namespace

Trace::Trace(Kind kind)
    : kind_(kind), id_(++traces_begun), outer_(std::exchange(current_trace, this)) {}

Trace::~Trace() { current_trace = outer_; }

Trace* Trace::Current() { return current_trace; }

Value Trace::Input(std::string_view name, const TensorSpec& spec) {
  return Symbol(graph_.AddPlaceholder(name, spec));
}

Values Trace::Add(std::string_view name, std::string_view op, const Values& inputs,
                  const Attributes& attributes) {
  const std::string unique = graph_.UniqueName(name);
  const auto arguments = FindOp(op)->Arguments(inputs.size());
  std::vector<Output> sources;
  sources.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    sources.push_back(Resolve(inputs[i], fmt::format("{}/{}", unique, arguments[i].name)));
  }
  Output output = graph_.Add(unique, op, std::move(sources), attributes);
  Values outputs;
  for (; output.port < std::ssize(graph_.node(output).outputs); ++output.port) {
    outputs.push_back(Symbol(output));
  }
  return outputs;
}

void Trace::Capture(const Value& value) {
  if (imported_.contains(value.id())) return;
  const std::string name = fmt::format("captured{}", captures_.size());
  imported_[value.id()] = {value, graph_.AddPlaceholder(name, value.spec())};
  captures_.push_back(value);
}

Graph Trace::Finish(const Values& outputs, const std::vector<std::string>& names) {
  std::vector<Output> results;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Values result =
        Add(i < names.size() ? names[i] : "Identity", "Identity", {outputs[i]}, {});
    results.push_back(result[0].state().output);
  }
  graph_.set_outputs(std::move(results));
  return std::move(graph_);
}

Output Trace::Resolve(const Value& value, std::string_view name) {
  if (value.state().trace == id_) return value.state().output;
  if (!imported_.contains(value.id())) {
    const bool is_variable = value.dtype() == DType::kResource;
    if (kind_ == Kind::kBody && (is_variable || value.is_symbolic())) {
      Capture(value);
    } else if (value.is_symbolic()) {
      Fail("a value of one traced function was used in another; pass it as an argument");
    } else if (is_variable) {
      const auto variable = value.tensor().variable();
      imported_[value.id()] = {value, graph_.Add(variable->name(), "VarHandleOp", {},
                                                 {{"shared_name", variable->name()},
                                                  {"dtype", variable->spec().dtype},
                                                  {"shape", ShapeAttribute{value.shape()}},
                                                  {"_handle", value.tensor()}})};
    } else {
      imported_[value.id()] = {value, graph_.AddConstant(name, value.tensor())};
    }
  }
  return imported_[value.id()].second;
}

Value Trace::Symbol(Output output) const {
  return Value(Value::State{.spec = graph_.spec(output), .output = output, .trace = id_});
}

}  // namespace kifumill::core
