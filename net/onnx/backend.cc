#include "net/backends/backend.h"

#include "net/backends/batcher.h"
#include "net/onnx/runtime.h"

namespace kifumill::net {
namespace {

class OnnxRuntimeBackend final : public Backend {
 public:
  OnnxRuntimeBackend(const Model& model, const InferenceOptions& options)
      : provider_(options.provider),
        batcher_(std::make_shared<Batcher>(
            NewOnnxRuntimeEvaluator(model, options.provider, options.provider_threads),
            kMaxGatheredPositions)) {}

  std::unique_ptr<go::Evaluator> NewEvaluator() const override {
    return Batcher::NewClient(batcher_);
  }
  std::string kernel() const override {
    return fmt::format("onnxruntime-{}-fp32", Name(provider_));
  }

 private:
  // Bounds the memory of a batch that is gathered across threads.
  static constexpr size_t kMaxGatheredPositions = 4096;

  Provider provider_;
  std::shared_ptr<Batcher> batcher_;
};

}  // namespace

std::unique_ptr<Backend> NewOnnxRuntimeBackend(const Model& model,
                                               const InferenceOptions& options) {
  auto backend = std::make_unique<OnnxRuntimeBackend>(model, options);
  CheckOutputs(*backend);
  return backend;
}

}  // namespace kifumill::net
