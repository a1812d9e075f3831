#include "net/compiled_model.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <glog/logging.h>

#include "net/backends/backend.h"
#include "net/onnx/runtime.h"
#include "net/other_board.h"

namespace kifumill::net {

struct CompiledModel::OtherBoards {
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const CompiledModel> model;
  };
  std::array<Entry, go::kMaxBoardSize + 1> by_size;
};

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
      backend_(std::move(backend)),
      other_boards_(std::make_shared<OtherBoards>()) {}

std::string CompiledModel::kernel() const { return backend_->kernel(); }

std::string CompiledModel::Describe() const {
  const std::string remark = backend_->remark();
  return fmt::format("{} on {}{}", name_, kernel(), remark.empty() ? "" : " (" + remark + ")");
}

int64_t CompiledModel::step() const { return source_->step.value_or(0); }

bool CompiledModel::Misjudges(float komi) const {
  return komi_ && komi_ != komi && !IsForAnyGame(input_.features);
}

void CompiledModel::WarnIfTrainedAtOther(float komi) const {
  LOG_IF(WARNING, Misjudges(komi))
      << name_ << " was trained at komi " << *komi_ << ", and will misjudge games at " << komi;
}

int CompiledModel::NearestLearntBoard(int board_size) const {
  const std::set boards = source_->trained_boards();
  return std::clamp(board_size, *boards.begin(), *boards.rbegin());
}

void CompiledModel::WarnIfTrainedOnOther(int board_size) const {
  const int nearest = NearestLearntBoard(board_size);
  LOG_IF(WARNING, nearest != board_size) << fmt::format(
      "{0} was trained on {1}x{1}, and is far weaker on {2}x{2}", name_, nearest, board_size);
}

std::unique_ptr<go::Evaluator> CompiledModel::NewEvaluator() const {
  return backend_->NewEvaluator();
}

std::shared_ptr<const CompiledModel> CompiledModel::OnBoard(int board_size) const {
  if (board_size == input_.board_size) return std::make_shared<const CompiledModel>(*this);
  auto& [mutex, other] = other_boards_->by_size[go::Geometry::Of(board_size).size()];
  const std::scoped_lock lock(mutex);
  if (!other)
    other = std::make_shared<const CompiledModel>(OnOtherBoard(*source_, board_size), options_);
  return other;
}

bool CompiledModel::fits_other_boards() const { return FitsOtherBoards(*source_); }

bool CompiledModel::mixes_boards() const {
  return IsForAnyGame(input_.features) && fits_other_boards();
}

uint64_t CompiledModel::fingerprint() const { return source_->fingerprint; }

go::Evaluator& BoardEvaluators::operator()(int board_size) {
  if (!evaluators_.contains(board_size) && !model_.mixes_boards())
    board_size = model_.input().board_size;
  std::unique_ptr<go::Evaluator>& evaluator = evaluators_[board_size];
  if (!evaluator) evaluator = model_.OnBoard(board_size)->NewEvaluator();
  return *evaluator;
}

}  // namespace kifumill::net
