#pragma once

#include "core/buffer_pool.h"
#include "core/steps.h"

namespace kifumill::core {

// Runs a graph on the current device. It fuses chains of element-wise ops, lets go of each tensor
// after its last use, and reuses the memory within a run and between runs. Thread-safe.
class Executor {
 public:
  explicit Executor(GraphPtr graph);

  // Takes a tensor for each of the graph's inputs, and returns one for each output. Throws if an
  // input does not fit its placeholder or a node fails, naming it.
  std::vector<Tensor> Run(const std::vector<Tensor>& inputs) const;

  const Graph& graph() const { return *graph_; }
  const std::vector<Step>& steps() const { return steps_; }
  const BufferPool& buffers() const { return buffers_; }

 private:
  GraphPtr graph_;
  std::vector<Step> steps_;
  BufferPool buffers_;
};

// The plain way, one node at a time on textbook loops: slow, and what all else is checked against.
std::vector<Tensor> RunReference(const Graph& graph, const std::vector<Tensor>& inputs);

}  // namespace kifumill::core
