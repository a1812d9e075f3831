#include "net/compiled_model.h"

#include <cmath>

#include "core/freeze.h"
#include "net/backends/batcher.h"
#include "net/backends/engine.h"
#include "net/backends/graph_evaluator.h"
#include "net/backends/quantization.h"
#include "net/onnx/runtime.h"

namespace kifumill::net {
namespace {

// Bounds the memory of a batch that is gathered across threads.
constexpr size_t kMaxGatheredPositions = 4096;

void CheckOutputs(go::Evaluator& evaluator) {
  const go::InputFormat input = evaluator.input_format();
  std::vector<go::PlaneBits> planes(input.points());
  ComputePlanes(go::Position(input.board_size), input.features, planes);
  std::vector<float> outputs(input.moves() + 1);
  evaluator.Evaluate(planes, std::span(outputs).first(input.moves()), std::span(outputs).last(1));
  if (!std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); })) {
    Fail("its outputs for the empty board are not finite");
  }
}

}  // namespace

std::string_view Name(Provider provider) { return provider == Provider::kCuda ? "cuda" : "cpu"; }

void CheckAvailable(const InferenceOptions& options) {
  if (options.backend == Backend::kNative) {
    if (options.provider != Provider::kCpu) Fail("only the backend onnxruntime runs on CUDA");
    return;
  }
  if (options.precision == Precision::kInt8) Fail("the backend onnxruntime does not run in int8");
  RequireOnnxRuntime(options.provider);
}

CompiledModel::CompiledModel(const Path& path, const InferenceOptions& options)
    : path_(options.path) {
  NamingFile(path, [&] { Compile(LoadModel(path), options); });
}

CompiledModel::CompiledModel(Model model, const InferenceOptions& options) : path_(options.path) {
  Compile(std::move(model), options);
}

void CompiledModel::Compile(Model model, const InferenceOptions& options) {
  CheckAvailable(options);
  name_ = model.name;
  input_ = model.input;
  layout_ = model.layout;
  if (options.backend == Backend::kOnnxRuntime) {
    CompileForOnnxRuntime(model, options);
  } else {
    CompileNatively(std::move(model), options.precision);
  }
}

void CompiledModel::CompileForOnnxRuntime(const Model& model, const InferenceOptions& options) {
  kernel_ = fmt::format("onnxruntime-{}-fp32", Name(options.provider));
  batcher_ = std::make_shared<Batcher>(
      NewOnnxRuntimeEvaluator(model, options.provider, options.provider_threads),
      kMaxGatheredPositions);
  CheckOutputs(*NewEvaluator());
}

void CompiledModel::CompileNatively(Model model, Precision precision) {
  identity_ = model.fingerprint;
  kernel_ = fmt::format("{}-fp32", Name(path_));

  std::optional<Plan> plan;
  try {
    plan = MakePlan(model);
    program_ = std::make_shared<const Program>(*plan, path_);
  } catch (const Error& error) {
    if (precision == Precision::kInt8) Fail("it cannot run in int8: {}", error.cause());
    model.graph = core::OptimizeForInference(model.graph);
    unfused_ = std::make_shared<const Model>(std::move(model));
    kernel_ += "-graph";
    remark_ = "several times slower than it could be, because of " + error.cause();
  }
  CheckOutputs(*NewEvaluator());

  if (!program_ || precision == Precision::kFp32) return;
  if (precision == Precision::kAuto && !core::HasFastInt8(path_)) return;
  const Int8Program int8 = Quantize(*plan, program_);
  remark_ = fmt::format("int8 is {}: policy KL {:.4f}, value error {:.4f}",
                        int8.error.acceptable() ? "accurate" : "inaccurate", int8.error.policy_kl,
                        int8.error.value);
  if (precision == Precision::kAuto && !int8.error.acceptable()) return;
  program_ = int8.program;
  identity_ = Mix(identity_);
  kernel_ =
      fmt::format("{}-int8", Name(core::HasFastInt8(path_) ? path_ : core::KernelPath::kPortable));
}

std::string CompiledModel::Describe() const {
  return fmt::format("{} on {}{}", name_, kernel_, remark_.empty() ? "" : " (" + remark_ + ")");
}

std::unique_ptr<go::Evaluator> CompiledModel::NewEvaluator() const {
  if (batcher_) return Batcher::NewClient(batcher_);
  if (program_) return std::make_unique<Engine>(program_, identity_);
  return std::make_unique<GraphEvaluator>(unfused_, core::Device{.path = path_});
}

}  // namespace kifumill::net
