#pragma once

#include <functional>

#include "go/evaluator.h"
#include "preprocessing/example.h"
#include "preprocessing/record_files.h"

// Between stored examples and a network.

namespace kifumill::preprocessing {

using PredictionVisitor =
    std::function<void(const Example&, std::span<const float> policy, float value)>;

// Shows `visit` each example of a file in order, with the network's outputs for it. Throws, naming
// the record, on damage and on an example that does not fit.
void EvaluateFile(go::Evaluator& evaluator, const Path& file, go::Layout layout,
                  std::optional<Compression> compression, const PredictionVisitor& visit,
                  FileSystem& fs = LocalFileSystem());

}  // namespace kifumill::preprocessing
