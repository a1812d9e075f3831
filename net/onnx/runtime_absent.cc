#include "base/error.h"
#include "net/onnx/runtime.h"

namespace kifumill::net {
namespace {

constexpr std::string_view kAbsent =
    "this build has no ONNX Runtime; it needs CMake's option -DKIFUMILL_ONNXRUNTIME=ON";

}  // namespace

void RequireOnnxRuntime(Provider /*provider*/) { Fail("{}", kAbsent); }

std::unique_ptr<go::Evaluator> NewOnnxRuntimeEvaluator(const Model& /*model*/,
                                                       Provider /*provider*/, int /*threads*/) {
  Fail("{}", kAbsent);
}

}  // namespace kifumill::net
