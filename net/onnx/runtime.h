#pragma once

#include "net/compiled_model.h"

// ONNX Runtime. The build takes runtime.cc or runtime_absent.cc, by KIFUMILL_ONNXRUNTIME.

namespace kifumill::net {

// Throws unless this build has ONNX Runtime, and that has the provider.
void RequireOnnxRuntime(Provider provider);

// `threads` work on each batch of the CPU provider.
std::unique_ptr<go::Evaluator> NewOnnxRuntimeEvaluator(const Model& model, Provider provider,
                                                       int threads);

}  // namespace kifumill::net
