#pragma once

#include "net/model_file.h"

namespace kifumill::net {

// The contents of an .onnx file that computes what the model does, from float planes in the model's
// layout and for any batch size. Throws, naming the node, if an op has no translation.
std::string TranslateToOnnx(const Model& model);

}  // namespace kifumill::net
