#include "cli/model_flags.h"

#include <cmath>

#include "store/models.h"

DEFINE_string(model, "", "A model, or a folder whose newest is taken. The default is models/.");
DEFINE_string(precision, "auto", "The arithmetic. auto takes the fastest that is accurate.");
DEFINE_string(kernel, "auto", "The instruction set. auto takes the best that the CPU has.");
DEFINE_string(backend, "native", "What runs the network. onnxruntime needs a build that has it.");
DEFINE_string(provider, "cpu", "Where --backend=onnxruntime computes.");
DEFINE_string(search, "puct", "The search. Gumbel does better on few readouts.");
DEFINE_int32(num_readouts, 100, "Readouts for each move.");
DEFINE_int64(num_games, 100, "How many games to play.");
DEFINE_double(komi, 7.5, "Points that White gets.");
DEFINE_double(resign_threshold, 0.95,
              "Resign below minus this value; either sign. 1 or 0 never resigns.");
DEFINE_int64(cache_size_mb, 128, "Memory for remembering evaluations; 0 switches the cache off.");
DEFINE_string(sgf_dir, "", "Replaces sgf/$MODEL in the run directory.");

namespace kifumill::cli {

Flag KernelFlag() { return {.name = "kernel", .choices = {"auto", "avx512", "avx2", "portable"}}; }

Flags BackendFlags() {
  return {{.name = "backend", .choices = {"native", "onnxruntime"}},
          {.name = "provider", .choices = {"cpu", "cuda"}}};
}

Flags InferenceFlags(const std::string& default_precision) {
  return Join({{{.name = "precision",
                 .choices = {"auto", "fp32", "int8"},
                 .default_value = default_precision},
                KernelFlag()},
               BackendFlags()});
}

Flags SearchFlags() {
  return {{.name = "search", .choices = {"puct", "gumbel"}},
          {"num_readouts", 1, 1'000'000},
          {"komi", -go::kMaxPoints, go::kMaxPoints},
          {"resign_threshold", -1, 1},
          {"cache_size_mb", 0, 1 << 20}};
}

core::KernelPath KernelFromFlags() { return core::ParseKernelPath(FLAGS_kernel); }

net::Precision ParsePrecision(std::string_view name) {
  return name == "fp32"   ? net::Precision::kFp32
         : name == "int8" ? net::Precision::kInt8
                          : net::Precision::kAuto;
}

net::InferenceOptions InferenceFromFlags() {
  if (FLAGS_provider != "cpu" && FLAGS_backend != "onnxruntime") {
    throw UsageError(fmt::format("--provider={} needs --backend=onnxruntime", FLAGS_provider));
  }
  return {.precision = ParsePrecision(FLAGS_precision),
          .path = KernelFromFlags(),
          .backend =
              FLAGS_backend == "onnxruntime" ? net::Backend::kOnnxRuntime : net::Backend::kNative,
          .provider = FLAGS_provider == "cuda" ? net::Provider::kCuda : net::Provider::kCpu,
          .provider_threads = ThreadsFromFlags()};
}

Path ModelPathFromFlags() {
  return FLAGS_model.empty() ? RunDirectoryFromFlags().models() : Path(FLAGS_model);
}

std::shared_ptr<const net::CompiledModel> ModelFromFlags() {
  return net::ModelFollower(ModelPathFromFlags(), InferenceFromFlags()).model();
}

mcts::Algorithm AlgorithmFromFlags() {
  return FLAGS_search == "gumbel" ? mcts::Algorithm::kGumbel : mcts::Algorithm::kPuct;
}

float ResignThresholdFromFlags() {
  return FLAGS_resign_threshold == 0 ? 1 : static_cast<float>(std::abs(FLAGS_resign_threshold));
}

size_t CacheBytesFromFlags() { return static_cast<size_t>(FLAGS_cache_size_mb) << 20; }

}  // namespace kifumill::cli
