#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/file_system.h"
#include "core/kernels/kernel_path.h"
#include "go/evaluator.h"

namespace kifumill::net {

class Backend;
struct Model;

enum class Precision {
  kAuto,  // int8 or int16, where it is faster and the model stays accurate; TF32 on CUDA.
  kFp32,
  kInt8,
};

enum class BackendKind { kNative, kOnnxRuntime };

// Where ONNX Runtime computes.
enum class Provider { kCpu, kCuda };
std::string_view Name(Provider provider);

struct InferenceOptions {
  Precision precision = Precision::kAuto;
  core::KernelPath path = core::BestKernelPath();
  BackendKind backend = BackendKind::kNative;
  Provider provider = Provider::kCpu;
  int provider_threads = 1;  // They work on each batch of the CPU provider.
};

// Throws if no model could run with these options, as when the backend or provider is not there.
void CheckAvailable(const InferenceOptions& options);

// A model file, loaded once and ready for any number of threads.
class CompiledModel {
 public:
  // Throws, naming the file, if it is damaged or its outputs are not finite.
  CompiledModel(const Path& path, const InferenceOptions& options,
                FileSystem& fs = LocalFileSystem());
  // One that came as ONNX and that our engine cannot take goes to ONNX Runtime.
  CompiledModel(Model model, const InferenceOptions& options);
  // For a network that lives elsewhere, as in Python. The model needs no graph.
  CompiledModel(std::shared_ptr<const Backend> backend, const Model& model);

  const std::string& name() const { return name_; }
  go::InputFormat input() const { return input_; }
  go::Layout layout() const { return layout_; }
  // What it was trained with, if it says.
  std::optional<float> komi() const { return komi_; }
  // Whether it was trained at another, and has no plane to be told of this one.
  bool Misjudges(float komi) const;
  // That size, if it lies among those that the model was trained on, or else the nearest of them.
  int NearestLearntBoard(int board_size) const;
  int64_t step() const;  // 0 if it does not say.
  // For a model that will misjudge such games.
  void WarnIfTrainedAtOther(float komi) const;
  void WarnIfTrainedOnOther(int board_size) const;

  // Such as "avx512-int8" or "onnxruntime-cpu-fp32"; it ends in "-graph" if the model could not be
  // fused.
  std::string kernel() const;
  // For the log: the kernel, and why it was chosen.
  std::string Describe() const;

  std::unique_ptr<go::Evaluator> NewEvaluator() const;

  // The same weights on another board, compiled when they are first asked for. Throws if they do
  // not fit it.
  std::shared_ptr<const CompiledModel> OnBoard(int board_size) const;
  bool fits_other_boards() const;
  // Whether it takes games of all sizes together.
  bool mixes_boards() const;
  // Equal for copies of one model, whatever their names.
  uint64_t fingerprint() const;

 private:
  std::string name_;
  go::InputFormat input_;
  go::Layout layout_;
  std::optional<float> komi_;
  std::shared_ptr<const Model> source_;
  InferenceOptions options_;
  std::shared_ptr<const Backend> backend_;
  struct OtherBoards;
  std::shared_ptr<OtherBoards> other_boards_;
};

// One thread's evaluators for examples of any board that a model is meant for. For another board it
// gives that of the model's own, so that the caller can say what does not fit.
class BoardEvaluators {
 public:
  explicit BoardEvaluators(const CompiledModel& model) : model_(model) {}
  go::Evaluator& operator()(int board_size);

 private:
  const CompiledModel& model_;
  std::map<int, std::unique_ptr<go::Evaluator>> evaluators_;
};

}  // namespace kifumill::net
