#include "core/initializers.h"

#include <cmath>

namespace kifumill::core {
namespace {

Initializer Drawing(std::function<double(Random&)> draw) {
  return [draw = std::move(draw)](const TensorSpec& spec, Random& random) {
    Tensor tensor = Tensor::Uninitialized(spec);
    VisitType(spec.dtype, [&]<typename T>(T) {
      std::generate_n(tensor.mutable_data<T>(), tensor.size(),
                      [&] { return static_cast<T>(draw(random)); });
    });
    return tensor;
  };
}

}  // namespace

Initializer Constant(double value) {
  return Drawing([=](Random&) { return value; });
}

Initializer Constant(const Tensor& value) {
  return [=](const TensorSpec&, Random&) { return value; };
}

Initializer RandomUniform(double low, double high) {
  return Drawing([=](Random& random) { return low + (high - low) * random.Uniform(); });
}

Initializer RandomNormal(double deviation) {
  return Drawing([=](Random& random) { return deviation * random.Normal(); });
}

Initializer GlorotUniform() {
  return [](const TensorSpec& spec, Random& random) {
    // The last two axes are the inputs and outputs, and those before them the window.
    Shape shape = spec.shape;
    while (shape.size() < 2) shape.push_back(shape.empty() ? 1 : shape[0]);
    const int64_t window = NumElements(std::span(shape).first(shape.size() - 2));
    const double limit = std::sqrt(6.0 / (window * (shape.back() + shape[shape.size() - 2])));
    return RandomUniform(-limit, limit)(spec, random);
  };
}

}  // namespace kifumill::core
