#include "net/onnx/runtime.h"

#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include "net/onnx/translation.h"

namespace kifumill::net {
namespace {

template <typename Body>
auto Reporting(Body&& body) {
  try {
    return body();
  } catch (const Ort::Exception& error) {
    Fail("ONNX Runtime: {}", error.what());
  }
}

const Ort::Env& Environment() {
  static const Ort::Env kEnvironment(ORT_LOGGING_LEVEL_ERROR, "kifumill");
  return kEnvironment;
}

void UseCuda(Ort::SessionOptions& options) {
  const std::vector<std::string> providers = Ort::GetAvailableProviders();
  if (std::ranges::count(providers, "CUDAExecutionProvider") == 0) {
    Fail("ONNX Runtime {} was built without the CUDA provider; it has only {}",
         Ort::GetVersionString(), fmt::join(providers, ", "));
  }
  Ort::CUDAProviderOptions cuda;
  // By default it times every algorithm for each new model, and rounds operands to 10 bits.
  cuda.Update({{"cudnn_conv_algo_search", "HEURISTIC"}, {"use_tf32", "0"}});
  options.AppendExecutionProvider_CUDA_V2(*cuda);
  options.AddConfigEntry("session.disable_cpu_ep_fallback", "1");
}

Ort::SessionOptions OptionsFor(Provider provider, int threads) {
  Environment();  // Providers log through it.
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(provider == Provider::kCpu ? threads : 1);
  // Between batches, the searches need the cores.
  options.AddConfigEntry("session.force_spinning_stop", "1");
  // It would keep a plan of memory for every batch size that it meets.
  options.DisableMemPattern();
  if (provider == Provider::kCuda) UseCuda(options);
  return options;
}

class OnnxRuntimeEvaluator final : public go::Evaluator {
 public:
  OnnxRuntimeEvaluator(const Model& model, std::string_view onnx, Provider provider, int threads)
      : input_(model.input),
        layout_(model.layout),
        identity_(Mix(model.fingerprint ^ Fingerprint(Name(provider)))),
        pads_batches_(provider == Provider::kCuda),
        session_(Environment(), onnx.data(), onnx.size(), OptionsFor(provider, threads)) {}

  go::InputFormat input_format() const override { return input_; }
  uint64_t identity() const override { return identity_; }

  void Evaluate(std::span<const go::PlaneBits> planes, std::span<float> logits,
                std::span<float> values) override {
    const size_t count = values.size();
    if (count == 0) return;
    rows_ = pads_batches_ ? std::max(rows_, std::bit_ceil(count)) : count;
    const int num_planes = NumPlanes(input_.features);
    batch_.resize(rows_ * input_.points() * num_planes);
    auto next = batch_.begin();
    for (size_t i = 0; i < count; ++i) {
      const auto position = planes.subspan(i * input_.points(), input_.points());
      next = std::ranges::copy(UnpackPlanes(position, num_planes, layout_), next).out;
    }
    Reporting([&] { Run(logits.first(count * input_.moves()), values); });
  }

 private:
  void Run(std::span<float> logits, std::span<float> values) {
    const core::Shape shape = InputSpec(input_, layout_, static_cast<int64_t>(rows_)).shape;
    const auto input =
        Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                                 batch_.data(), batch_.size(), shape.data(), shape.size());
    const std::array names = {kPolicyName, kValueName};
    const auto outputs =
        session_.Run(Ort::RunOptions(), &kInputName, &input, 1, names.data(), names.size());
    // The floor keeps the logit of an impossible move finite.
    std::ranges::transform(First(logits.size(), outputs[0]), logits.begin(),
                           [](float p) { return std::log(std::max(p, 1e-30F)); });
    std::ranges::copy(First(values.size(), outputs[1]), values.begin());
  }

  static std::span<const float> First(size_t count, const Ort::Value& output) {
    if (output.GetTensorTypeAndShapeInfo().GetElementCount() < count) {
      Fail("the model gives fewer outputs than it has positions");
    }
    return {output.GetTensorData<float>(), count};
  }

  const go::InputFormat input_;
  const go::Layout layout_;
  const uint64_t identity_;
  // The CUDA provider plans its convolutions anew whenever the batch's size changes.
  const bool pads_batches_;
  Ort::Session session_;
  size_t rows_ = 0;
  std::vector<float> batch_;
};

}  // namespace

void RequireOnnxRuntime(Provider provider) {
  Reporting([&] { OptionsFor(provider, 1); });
}

std::unique_ptr<go::Evaluator> NewOnnxRuntimeEvaluator(const Model& model, Provider provider,
                                                       int threads) {
  const std::string onnx = TranslateToOnnx(model);
  return Reporting(
      [&] { return std::make_unique<OnnxRuntimeEvaluator>(model, onnx, provider, threads); });
}

}  // namespace kifumill::net
