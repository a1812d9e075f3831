#include "core/graphs/steps.h"

#include <set>
#include <utility>

#include "core/ops/op.h"

namespace kifumill::core {
namespace {

// Keeps a chain's scratch blocks within the L1 cache.
constexpr size_t kMaxChainLength = 16;

bool IsFusable(const Graph& graph, const Node& node) {
  if (!node.def->elementwise || node.outputs[0].shape.empty()) return false;
  if (graph.spec(node.inputs.back()).dtype != DType::kFloat32) return false;
  return std::ranges::all_of(node.inputs, [&](Output input) {
    const Shape& shape = graph.spec(input).shape;
    return shape.empty() || shape == node.outputs[0].shape;
  });
}

// A chain stays open while nodes that do not read it pass by, so that constants and variables
// between its members do not break it.
std::vector<Step> GroupNodes(const Graph& graph, bool fuse) {
  const std::vector<bool> needed = graph.NeededNodes(/*and_effects=*/true);
  std::vector<Step> steps;
  std::vector<int> chain;
  const auto close_chain = [&] {
    if (!chain.empty()) steps.push_back({std::exchange(chain, {})});
  };
  for (int i = 0; i < std::ssize(needed); ++i) {
    const Node& node = graph.nodes()[i];
    if (!needed[i] || node.op() == "Placeholder" || FixedValue(node)) continue;
    if (fuse && IsFusable(graph, node)) {
      const bool fits = !chain.empty() && chain.size() < kMaxChainLength &&
                        graph.spec({chain[0]}).shape == node.outputs[0].shape;
      if (!fits) close_chain();
      chain.push_back(i);
      continue;
    }
    const auto in_chain = [&](Output input) { return std::ranges::count(chain, input.node) > 0; };
    if (std::ranges::any_of(node.inputs, in_chain)) close_chain();
    steps.push_back({{i}});
  }
  close_chain();
  return steps;
}

void CompileChain(const Graph& graph, const std::set<Output>& read_later, Step& step) {
  std::vector<Output> results;
  for (const int node : step.nodes) {
    for (const Output input : graph.nodes()[node].inputs) {
      if (std::ranges::count(results, input) + std::ranges::count(step.inputs, input) > 0) continue;
      step.inputs.push_back(input);
    }
    results.push_back({node});
  }
  std::vector<Output> registers = step.inputs;
  registers.insert(registers.end(), results.begin(), results.end());

  for (const Output result : results) {
    const Node& node = graph.node(result);
    ElementwiseProgram::Instruction instruction = {*node.def->elementwise};
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Output input = node.inputs[std::min(i, node.inputs.size() - 1)];
      instruction.operands[i] = std::ranges::find(registers, input) - registers.begin();
    }
    if (read_later.contains(result)) {
      instruction.output = node.outputs[0].dtype;
      step.outputs.push_back(result);
    }
    step.program.instructions.push_back(instruction);
  }
}

}  // namespace

const Tensor* FixedValue(const Node& node) {
  if (node.op() == "Const") return &node.attributes.Get<Tensor>("value");
  return node.attributes.contains("_handle") ? &node.attributes.Get<Tensor>("_handle") : nullptr;
}

std::vector<Step> PlanSteps(const Graph& graph, bool fuse) {
  std::vector<Step> steps = GroupNodes(graph, fuse);
  std::set<Output> read_later(graph.outputs().begin(), graph.outputs().end());
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (step->nodes.size() > 1) CompileChain(graph, read_later, *step);
    for (const int index : step->nodes) {
      const Node& node = graph.nodes()[index];
      std::vector<Output> touched = node.inputs;
      for (int port = 0; port < std::ssize(node.outputs); ++port) touched.push_back({index, port});
      for (const Output tensor : touched) {
        if (read_later.insert(tensor).second) step->last_uses.push_back(tensor);
      }
    }
  }
  return steps;
}

}  // namespace kifumill::core
