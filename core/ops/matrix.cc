#include "core/ops/matrix.h"

#include "core/device.h"
#include "core/kernels/gemm.h"
#include "core/ops.h"
#include "core/ops/families.h"

namespace kifumill::core {
namespace {

bool Transposes(const Attributes& attributes, int input) {
  return attributes.Get(input == 0 ? "transpose_a" : "transpose_b", false);
}

Specs InferMatMul(const OpCall& call) {
  const Shape& a = call.FloatShape(0, 2);
  const Shape& b = call.FloatShape(1, 2);
  const bool ta = Transposes(call.attributes, 0);
  const bool tb = Transposes(call.attributes, 1);
  MergeSizes(a[!ta], b[tb], "the inner dimensions");
  return {{DType::kFloat32, {a[ta], b[!tb]}}};
}

Tensors ComputeMatMul(const OpCall& call) {
  return {MultiplyMatrices(call.tensor(0), call.tensor(1), Transposes(call.attributes, 0),
                           Transposes(call.attributes, 1))};
}

Values MatMulGradient(const GradientCall& call) {
  const bool ta = Transposes(call.attributes, 0);
  const bool tb = Transposes(call.attributes, 1);
  const Value& a = call.inputs[0];
  const Value& b = call.inputs[1];
  return {ta ? MatMul(b, call.dy(), tb, true) : MatMul(call.dy(), b, false, !tb),
          tb ? MatMul(call.dy(), a, true, ta) : MatMul(a, call.dy(), !ta, false)};
}

void MultiplyByDefinition(const Gemm& g) {
  for (int64_t row = 0; row < g.rows; ++row) {
    for (int64_t column = 0; column < g.columns; ++column) {
      double sum = 0;
      for (int64_t k = 0; k < g.depth; ++k) {
        sum +=
            double{g.a[row * g.a_row_stride + k * g.a_depth_stride]} * g.b[k * g.columns + column];
      }
      g.c[row * g.columns + column] = static_cast<float>(sum);
    }
  }
}

}  // namespace

Tensor WithChannels(const Tensor& x, int64_t channels) {
  const int64_t had = x.shape().back();
  if (had == channels) return x;
  Shape shape = x.shape();
  shape.back() = channels;
  Tensor result = Tensor::Uninitialized({DType::kFloat32, shape});
  const int64_t kept = std::min(had, channels);
  const float* in = x.data();
  float* out = result.mutable_data();
  const int64_t rows = NumElements(std::span(shape).first(shape.size() - 1));
  CurrentDevice().ForEachRange(rows, 2048, [&](int64_t begin, int64_t end) {
    std::fill(out + begin * channels, out + end * channels, 0.0F);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t c = 0; c < kept; ++c) out[row * channels + c] = in[row * had + c];
    }
  });
  return result;
}

Tensor MultiplyMatrices(const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b) {
  const Tensor right =
      transpose_b ? FindOp("Transpose")->Run({b, Tensor::Vector<int32_t>({1, 0})}, {})[0] : b;
  const int64_t columns = right.shape()[1];
  const Tensor padded = WithChannels(right, PadChannels(columns));
  Tensor product =
      Tensor::Uninitialized({DType::kFloat32, {a.shape()[transpose_a], padded.shape()[1]}});
  const Gemm whole = {.a = a.data(),
                      .a_row_stride = transpose_a ? 1 : a.shape()[1],
                      .a_depth_stride = transpose_a ? a.shape()[1] : 1,
                      .b = padded.data(),
                      .c = product.mutable_data(),
                      .rows = product.shape()[0],
                      .columns = product.shape()[1],
                      .depth = right.shape()[0]};

  const Device& device = CurrentDevice();
  constexpr int64_t kWorkPerTask = 1 << 20;
  const int64_t grain = std::max<int64_t>(12, kWorkPerTask / (whole.depth * whole.columns + 1));
  device.ForEachRange(whole.rows, grain, [&](int64_t begin, int64_t end) {
    Gemm part = whole;
    part.a += begin * whole.a_row_stride;
    part.c += begin * whole.columns;
    part.rows = end - begin;
    device.reference ? MultiplyByDefinition(part) : Multiply(device.path, part);
  });
  return WithChannels(product, columns);
}

std::vector<OpDef> MatrixOps() {
  return {{"MatMul", "a:T b:T", "product", InferMatMul, ComputeMatMul, MatMulGradient}};
}

}  // namespace kifumill::core
