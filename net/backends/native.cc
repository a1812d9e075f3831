#include <glog/logging.h>

#include "core/freeze.h"
#include "core/kernels/extensions.h"
#include "net/backends/backend.h"
#include "net/backends/engine.h"
#include "net/backends/graph_evaluator.h"
#include "net/backends/quantization.h"

namespace kifumill::net {
namespace {

class FusedBackend final : public Backend {
 public:
  FusedBackend(const Plan& plan, uint64_t identity, core::KernelPath path)
      : program_(std::make_shared<const Program>(plan, path)), identity_(identity) {}

  // Each of these switches to its precision if that is accurate, or if it is `demanded`.
  bool TryInt8(const Plan& plan, bool demanded) {
    const QuantizedProgram int8 = QuantizeToInt8(plan, program_);
    if (std::ranges::none_of(int8.program->layers,
                             [](const auto& l) { return l.int8.has_value(); })) {
      if (demanded) Fail("it cannot run in int8: none of its convolutions follows a ReLU");
      return false;
    }
    return Try("int8", int8, demanded);
  }
  void TryInt16(const Plan& plan) {
    const core::KernelPath path = program_->path;
    if (!Try("int16", QuantizeToInt16(plan, std::move(program_)), /*demanded=*/false)) {
      program_ = std::make_shared<const Program>(plan, path);
    }
  }

  std::unique_ptr<game::Evaluator> NewEvaluator() const override {
    return std::make_unique<Engine>(program_, identity_);
  }
  std::string kernel() const override {
    return fmt::format("{}-{}", Name(program_->path), precision_);
  }
  std::string remark() const override { return remark_; }

 private:
  bool Try(std::string_view precision, const QuantizedProgram& quantized, bool demanded) {
    const RoundingError& error = quantized.error;
    remark_ =
        fmt::format("{} is {}: policy KL {:.4f}, value error {:.4f}", precision,
                    error.acceptable() ? "accurate" : "inaccurate", error.policy_kl, error.value);
    if (!demanded && !error.acceptable()) return false;
    program_ = quantized.program;
    identity_ = Mix(identity_);
    precision_ = precision;
    return true;
  }

  std::shared_ptr<const Program> program_;
  uint64_t identity_;
  std::string_view precision_ = "fp32";
  std::string remark_;
};

class GraphBackend final : public Backend {
 public:
  GraphBackend(Model model, core::KernelPath path, std::string obstacle)
      : path_(path), obstacle_(std::move(obstacle)) {
    model.graph = core::OptimizeForInference(model.graph);
    model_ = std::make_shared<const Model>(std::move(model));
  }

  std::unique_ptr<game::Evaluator> NewEvaluator() const override {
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

bool IsPlainAvx2(core::KernelPath path) {
  return path == core::KernelPath::kAvx2 && !core::HasDots(path);
}

// On plain AVX2, the int16 kernel of narrow networks beats packed weights up to some width. It
// rounds more coarsely, which would keep KataGo's networks from agreeing with KataGo.
void FavorNarrowInt16(const Model& model, const InferenceOptions& options, Plan& plan) {
  constexpr int kMostChannels = 128;
  if (options.precision == Precision::kAuto && IsPlainAvx2(options.path) && !model.katago) {
    plan.wide_channels = kMostChannels + 1;
  }
}

}  // namespace

std::unique_ptr<Backend> NewNativeBackend(Model model, const InferenceOptions& options) {
  const bool demands_int8 = options.precision == Precision::kInt8;
  Plan plan;
  std::unique_ptr<FusedBackend> fused;
  try {
    plan = MakePlan(model);
    FavorNarrowInt16(model, options, plan);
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
  const bool is_narrow = model.input.board_size < core::kMinInt8Width;
  if (demands_int8 && is_narrow) Fail("int8 needs a board that is {} wide", core::kMinInt8Width);
  if (demands_int8) fused->TryInt8(plan, /*demanded=*/true);
  if (options.precision != Precision::kAuto || is_narrow) return fused;
  // For KataGo's networks int16 is as fast as int8, and a hundred times as exact.
  if (is_faster && !model.katago && fused->TryInt8(plan, /*demanded=*/false)) return fused;
  if (IsWide(plan) ? core::HasInt16(options.path) : IsPlainAvx2(options.path)) {
    fused->TryInt16(plan);
  }
  return fused;
}

}  // namespace kifumill::net
