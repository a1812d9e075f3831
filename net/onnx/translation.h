#pragma once

#include "net/model_file.h"

namespace kifumill::net {

// Bytes are a quarter as much to send to a GPU.
enum class OnnxInput { kFloats, kBytes };

// The contents of an .onnx file that computes what the model does, from planes in the model's
// layout and for any batch size. Throws, naming the node, if an op has no translation.
std::string TranslateToOnnx(const Model& model, OnnxInput form = OnnxInput::kFloats);

}  // namespace kifumill::net
