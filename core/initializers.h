#pragma once

#include <functional>

#include "base/random.h"
#include "core/tensor.h"

namespace kifumill::core {

// Makes a variable's first value.
using Initializer = std::function<Tensor(const TensorSpec&, Random&)>;

Initializer Constant(double value);
Initializer Constant(const Tensor& value);
inline Initializer Zeros() { return Constant(0); }
inline Initializer Ones() { return Constant(1); }

Initializer RandomUniform(double low, double high);
Initializer RandomNormal(double deviation);
// Uniform, with a variance of 2 / (fan in + fan out): TensorFlow's default for kernels.
Initializer GlorotUniform();

}  // namespace kifumill::core
