#include "net/compiled_model.h"

#include <algorithm>
#include <cmath>

#include <glog/logging.h>

#include "net/backends/backend.h"
#include "net/onnx/runtime.h"
#include "net/other_board.h"

namespace kifumill::net {

std::string_view Name(Provider provider) { return provider == Provider::kCuda ? "cuda" : "cpu"; }

void CheckAvailable(const InferenceOptions& options) {
  if (options.backend == BackendKind::kNative) {
    if (options.provider != Provider::kCpu) Fail("only the backend onnxruntime runs on CUDA");
    return;
  }
  if (options.precision == Precision::kInt8) Fail("the backend onnxruntime does not run in int8");
  RequireOnnxRuntime(options);
}

void CheckOutputs(const Backend& backend) {
  const auto evaluator = backend.NewEvaluator();
  const go::InputFormat input = evaluator->input_format();
  std::vector<go::PlaneBits> planes(input.points());
  ComputePlanes(go::Position(input.board_size), input.features, planes);
  std::vector<float> outputs(input.moves() + 1);
  evaluator->Evaluate(planes, std::span(outputs).first(input.moves()), std::span(outputs).last(1));
  if (!std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); })) {
    Fail("its outputs for the empty board are not finite");
  }
}

CompiledModel::CompiledModel(const Path& path, const InferenceOptions& options, FileSystem& fs)
    : CompiledModel(NamingFile(path, [&] { return CompiledModel(LoadModel(path, fs), options); })) {
}

CompiledModel::CompiledModel(Model model, const InferenceOptions& options)
    : CompiledModel(nullptr, model) {
  options_ = options;
  CheckAvailable(options);
  if (options.backend == BackendKind::kNative && model.obstacle.empty()) {
    backend_ = NewNativeBackend(std::move(model), options);
    return;
  }
  if (options.precision == Precision::kInt8) Fail("it cannot run in int8: {}", model.obstacle);
  backend_ = NewOnnxRuntimeBackend(model, options);
}

CompiledModel::CompiledModel(std::shared_ptr<const Backend> backend, const Model& model)
    : name_(model.name),
      input_(model.input),
      layout_(model.layout),
      komi_(model.komi),
      source_(std::make_shared<const Model>(model)),
      backend_(std::move(backend)) {}

std::string CompiledModel::kernel() const { return backend_->kernel(); }

std::string CompiledModel::Describe() const {
  const std::string remark = backend_->remark();
  return fmt::format("{} on {}{}", name_, kernel(), remark.empty() ? "" : " (" + remark + ")");
}

void CompiledModel::WarnIfTrainedAtOther(float komi) const {
  LOG_IF(WARNING, komi_ && komi_ != komi)
      << name_ << " was trained at komi " << *komi_ << ", and will misjudge games at " << komi;
}

std::unique_ptr<go::Evaluator> CompiledModel::NewEvaluator() const {
  return backend_->NewEvaluator();
}

std::shared_ptr<const CompiledModel> CompiledModel::OnBoard(int board_size) const {
  if (board_size == input_.board_size) return std::make_shared<const CompiledModel>(*this);
  auto other = std::make_shared<const CompiledModel>(OnOtherBoard(*source_, board_size), options_);
  LOG(WARNING) << fmt::format("{0} was trained on {1}x{1}, and is far weaker on {2}x{2}", name_,
                              input_.board_size, board_size);
  return other;
}

bool CompiledModel::fits_other_boards() const { return FitsOtherBoards(*source_); }

uint64_t CompiledModel::fingerprint() const { return source_->fingerprint; }

}  // namespace kifumill::net
