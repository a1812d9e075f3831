#pragma once

#include <memory>
#include <string>

#include "base/file_system.h"
#include "core/kernels/kernel_path.h"
#include "go/evaluator.h"

namespace kifumill::net {

class Batcher;
struct Model;
struct Program;

enum class Precision {
  kAuto,  // int8 where the CPU makes it faster and the model stays accurate; otherwise fp32.
  kFp32,
  kInt8,
};

enum class Backend { kNative, kOnnxRuntime };

// Where ONNX Runtime computes.
enum class Provider { kCpu, kCuda };
std::string_view Name(Provider provider);

struct InferenceOptions {
  Precision precision = Precision::kAuto;
  core::KernelPath path = core::BestKernelPath();
  Backend backend = Backend::kNative;
  Provider provider = Provider::kCpu;
  int provider_threads = 1;  // They work on each batch of the CPU provider.
};

// Throws if no model could run with these options, as when the backend or provider is not there.
void CheckAvailable(const InferenceOptions& options);

// A model file, loaded once and ready for any number of threads.
class CompiledModel {
 public:
  // Throws, naming the file, if it is damaged or its outputs are not finite.
  CompiledModel(const Path& path, const InferenceOptions& options);
  CompiledModel(Model model, const InferenceOptions& options);

  const std::string& name() const { return name_; }
  go::InputFormat input() const { return input_; }
  go::Layout layout() const { return layout_; }
  // Such as "avx512-int8" or "onnxruntime-cpu-fp32"; it ends in "-graph" if the model could not be
  // fused.
  const std::string& kernel() const { return kernel_; }
  // For the log: the kernel, and why it was chosen.
  std::string Describe() const;

  std::unique_ptr<go::Evaluator> NewEvaluator() const;

 private:
  void Compile(Model model, const InferenceOptions& options);
  void CompileNatively(Model model, Precision precision);
  void CompileForOnnxRuntime(const Model& model, const InferenceOptions& options);

  core::KernelPath path_;
  std::string name_;
  go::InputFormat input_;
  go::Layout layout_ = go::Layout::kNhwc;
  uint64_t identity_ = 0;
  std::string kernel_;
  std::string remark_;
  // One of these.
  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Model> unfused_;
  std::shared_ptr<Batcher> batcher_;
};

}  // namespace kifumill::net
