#pragma once

#include "net/compiled_model.h"
#include "net/onnx/file.h"

namespace kifumill::net {

// Throws unless ONNX Runtime can be loaded, and has the provider.
void RequireOnnxRuntime(const InferenceOptions& options);

// Whether the products will be rounded to TF32, for a GPU's tensor cores.
bool UsesTf32(const InferenceOptions& options);

// The rows that a batch of `count` is padded to for CUDA, which plans its convolutions anew for
// each size that it has not met: a power of two or one and a half times one, from 16 up.
size_t PaddedBatchSize(size_t count);

std::unique_ptr<go::Evaluator> NewOnnxRuntimeEvaluator(const OnnxFile& file,
                                                       const InferenceOptions& options);

}  // namespace kifumill::net
