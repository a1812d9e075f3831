#include "core/executor.h"

#include "core/device.h"
#include "core/graphs/steps.h"
#include "core/ops/op.h"
#include "core/tensors/buffer_pool.h"

namespace kifumill::core {
namespace {

// The tensors of one run.
class Frame {
 public:
  Frame(const Graph& graph, const Tensors& inputs) : graph_(graph), values_(graph.nodes().size()) {
    if (inputs.size() != graph.inputs().size()) {
      Fail("the graph takes {} inputs, but got {}", graph.inputs().size(), inputs.size());
    }
    for (size_t i = 0; i < values_.size(); ++i) values_[i].resize(graph.nodes()[i].outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Output input = graph.inputs()[i];
      if (!graph.spec(input).Accepts(inputs[i].spec())) {
        Fail("input \"{}\" takes {}, but got {}", graph.node(input).name, Format(graph.spec(input)),
             Format(inputs[i].spec()));
      }
      At(input) = inputs[i];
    }
  }

  void Run(const Step& step) {
    if (step.nodes.size() == 1 || !RunFused(step)) {
      for (const int index : step.nodes) {
        const Node& node = graph_.nodes()[index];
        values_[index] = NamingNode(node.name, node.op(), [&] {
          return node.def->Run(Collect(node.inputs), node.attributes);
        });
      }
    }
    for (const Output tensor : step.last_uses) At(tensor) = {};
  }

  Tensors Collect(const std::vector<Output>& sources) {
    Tensors tensors;
    tensors.reserve(sources.size());
    for (const Output source : sources) tensors.push_back(At(source));
    return tensors;
  }

 private:
  Tensor& At(Output tensor) { return values_[tensor.node][tensor.port]; }

  // False if dimensions that were unknown when the chain was formed turn out to differ.
  bool RunFused(const Step& step) {
    const Tensors inputs = Collect(step.inputs);
    Shape shape;
    for (const Tensor& input : inputs) {
      if (shape.empty()) shape = input.shape();
      if (!input.shape().empty() && input.shape() != shape) return false;
    }
    const Tensors outputs = step.program.Run(inputs, shape);
    for (size_t i = 0; i < outputs.size(); ++i) At(step.outputs[i]) = outputs[i];
    return true;
  }

  const Graph& graph_;
  std::vector<Tensors> values_;
};

Tensors RunSteps(const Graph& graph, const std::vector<Step>& steps, const Tensors& inputs) {
  Frame frame(graph, inputs);
  for (const Step& step : steps) frame.Run(step);
  return frame.Collect(graph.outputs());
}

}  // namespace

struct Executor::Plan {
  std::vector<Step> steps;
  BufferPool buffers = {};
};

Executor::Executor(GraphPtr graph)
    : graph_(std::move(graph)),
      plan_(std::make_shared<const Plan>(Plan{PlanSteps(*graph_, /*fuse=*/true)})) {}

size_t Executor::num_steps() const { return plan_->steps.size(); }

size_t Executor::allocations() const { return plan_->buffers.allocations(); }

Tensors Executor::Run(const Tensors& inputs) const {
  const BufferPool::Scope reuse(plan_->buffers);
  return RunSteps(*graph_, plan_->steps, inputs);
}

Tensors RunReference(const Graph& graph, const Tensors& inputs) {
  const DeviceScope plain({.path = KernelPath::kPortable, .reference = true});
  return RunSteps(graph, PlanSteps(graph, /*fuse=*/false), inputs);
}

}  // namespace kifumill::core
