#include "net/compiled_model.h"

#include <cmath>

#include "core/freeze.h"
#include "net/engine.h"
#include "net/graph_evaluator.h"
#include "net/quantization.h"

namespace kifumill::net {
namespace {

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

CompiledModel::CompiledModel(const Path& path, const InferenceOptions& options)
    : path_(options.path) {
  NamingFile(path, [&] { Compile(LoadModel(path), options.precision); });
}

CompiledModel::CompiledModel(Model model, const InferenceOptions& options) : path_(options.path) {
  Compile(std::move(model), options.precision);
}

void CompiledModel::Compile(Model model, Precision precision) {
  name_ = model.name;
  input_ = model.input;
  layout_ = model.layout;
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
  if (program_) return std::make_unique<Engine>(program_, identity_);
  return std::make_unique<GraphEvaluator>(unfused_, core::Device{.path = path_});
}

}  // namespace kifumill::net
