#include <glog/logging.h>

#include "core/freeze.h"
#include "net/backends/backend.h"
#include "net/backends/engine.h"
#include "net/backends/graph_evaluator.h"
#include "net/backends/quantization.h"

namespace kifumill::net {
namespace {

class FusedBackend final : public Backend {
 public:
  FusedBackend(const Plan& plan, uint64_t identity, core::KernelPath path)
      : program_(std::make_shared<const Program>(plan, path)),
        identity_(identity),
        kernel_(fmt::format("{}-fp32", Name(path))) {}

  // Goes over to int8 if that is accurate, or if it is `demanded`.
  void TryInt8(const Plan& plan, bool demanded) {
    const Int8Program int8 = Quantize(plan, program_);
    remark_ = fmt::format("int8 is {}: policy KL {:.4f}, value error {:.4f}",
                          int8.error.acceptable() ? "accurate" : "inaccurate", int8.error.policy_kl,
                          int8.error.value);
    if (!demanded && !int8.error.acceptable()) return;
    program_ = int8.program;
    identity_ = Mix(identity_);
    kernel_ = fmt::format("{}-int8", Name(program_->path));
  }

  std::unique_ptr<go::Evaluator> NewEvaluator() const override {
    return std::make_unique<Engine>(program_, identity_);
  }
  std::string kernel() const override { return kernel_; }
  std::string remark() const override { return remark_; }

 private:
  std::shared_ptr<const Program> program_;
  uint64_t identity_;
  std::string kernel_;
  std::string remark_;
};

class GraphBackend final : public Backend {
 public:
  GraphBackend(Model model, core::KernelPath path, std::string obstacle)
      : path_(path), obstacle_(std::move(obstacle)) {
    model.graph = core::OptimizeForInference(model.graph);
    model_ = std::make_shared<const Model>(std::move(model));
  }

  std::unique_ptr<go::Evaluator> NewEvaluator() const override {
    return std::make_unique<GraphEvaluator>(model_, core::Device{.path = path_});
  }
  std::string kernel() const override { return fmt::format("{}-fp32-graph", Name(path_)); }
  std::string remark() const override {
    return "several times slower than it could be, because of " + obstacle_;
  }

 private:
  core::KernelPath path_;
  std::string obstacle_;
  std::shared_ptr<const Model> model_;
};

}  // namespace

std::unique_ptr<Backend> NewNativeBackend(Model model, const InferenceOptions& options) {
  const bool demands_int8 = options.precision == Precision::kInt8;
  Plan plan;
  std::unique_ptr<FusedBackend> fused;
  try {
    plan = MakePlan(model);
    fused = std::make_unique<FusedBackend>(plan, model.fingerprint, options.path);
  } catch (const Error& error) {
    if (demands_int8) Fail("it cannot run in int8: {}", error.cause());
    auto unfused = std::make_unique<GraphBackend>(std::move(model), options.path, error.cause());
    CheckOutputs(*unfused);
    return unfused;
  }
  CheckOutputs(*fused);
  const core::Int8Method method = core::Int8Methods(options.path).back();
  const bool is_faster = method >= core::Int8Method::kDots;
  if (demands_int8 && !is_faster) {
    LOG_FIRST_N(WARNING, 1) << "Without instructions for dot products, int8 is "
                            << (method == core::Int8Method::kLoop ? "far slower" : "hardly faster")
                            << " than fp32 on the " << Name(options.path) << " kernels";
  }
  if (demands_int8 || (options.precision == Precision::kAuto && is_faster)) {
    fused->TryInt8(plan, demands_int8);
  }
  return fused;
}

}  // namespace kifumill::net
