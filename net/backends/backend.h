#pragma once

#include "net/compiled_model.h"
#include "net/model_file.h"

namespace kifumill::net {

// One way to compute a model's outputs. It does not change once it is made, so threads share it.
class Backend {
 public:
  virtual ~Backend() = default;

  // For one thread. It may outlive the back end.
  virtual std::unique_ptr<go::Evaluator> NewEvaluator() const = 0;
  // Such as "avx512-int8".
  virtual std::string kernel() const = 0;
  // For the log: why this kernel was chosen, if that needs saying.
  virtual std::string remark() const { return ""; }
};

// Our fused engine, or the core's executor for a graph that the engine cannot take.
std::unique_ptr<Backend> NewNativeBackend(Model model, const InferenceOptions& options);

// One session of ONNX Runtime, whose batches are gathered from all threads.
std::unique_ptr<Backend> NewOnnxRuntimeBackend(const Model& model, const InferenceOptions& options);

// Throws if the outputs for the empty board are not finite. Each of the above does this.
void CheckOutputs(const Backend& backend);

}  // namespace kifumill::net
