#include "core/ops.h"

#include <numeric>

namespace kifumill::core {
namespace {

Value ApplyOne(std::string_view op, Values inputs, const Attributes& attributes = {}) {
  return Apply(op, std::move(inputs), attributes)[0];
}

Value Int32s(const IntList& list) { return Tensor::Vector(list).CastTo(DType::kInt32); }

IntList AllAxes(const Value& x) {
  IntList axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Attributes WindowAttributes(int stride, Padding padding) {
  return {{"strides", IntList{1, stride, stride, 1}},
          {"padding", std::string(padding == Padding::kSame ? "SAME" : "VALID")}};
}

}  // namespace

Value operator+(const Value& x, const Value& y) { return ApplyOne("Add", {x, y}); }
Value operator-(const Value& x, const Value& y) { return ApplyOne("Sub", {x, y}); }
Value operator*(const Value& x, const Value& y) { return ApplyOne("Mul", {x, y}); }
Value operator/(const Value& x, const Value& y) { return ApplyOne("RealDiv", {x, y}); }
Value operator-(const Value& x) { return ApplyOne("Neg", {x}); }
Value Maximum(const Value& x, const Value& y) { return ApplyOne("Maximum", {x, y}); }
Value Minimum(const Value& x, const Value& y) { return ApplyOne("Minimum", {x, y}); }
Value Pow(const Value& x, const Value& y) { return ApplyOne("Pow", {x, y}); }
Value Abs(const Value& x) { return ApplyOne("Abs", {x}); }
Value Sign(const Value& x) { return ApplyOne("Sign", {x}); }
Value Square(const Value& x) { return ApplyOne("Square", {x}); }
Value Sqrt(const Value& x) { return ApplyOne("Sqrt", {x}); }
Value Exp(const Value& x) { return ApplyOne("Exp", {x}); }
Value Expm1(const Value& x) { return ApplyOne("Expm1", {x}); }
Value Log(const Value& x) { return ApplyOne("Log", {x}); }
Value Sin(const Value& x) { return ApplyOne("Sin", {x}); }
Value Cos(const Value& x) { return ApplyOne("Cos", {x}); }
Value Tanh(const Value& x) { return ApplyOne("Tanh", {x}); }
Value Sigmoid(const Value& x) { return ApplyOne("Sigmoid", {x}); }
Value Relu(const Value& x) { return ApplyOne("Relu", {x}); }
Value Swish(const Value& x) { return x * Sigmoid(x); }

Value operator>(const Value& x, const Value& y) { return ApplyOne("Greater", {x, y}); }
Value operator>=(const Value& x, const Value& y) { return ApplyOne("GreaterEqual", {x, y}); }
Value Equal(const Value& x, const Value& y) { return ApplyOne("Equal", {x, y}); }
Value Where(const Value& condition, const Value& if_true, const Value& if_false) {
  return ApplyOne("SelectV2", {condition, if_true, if_false});
}

Value Identity(const Value& x) { return ApplyOne("Identity", {x}); }
Value StopGradient(const Value& x) { return ApplyOne("StopGradient", {x}); }

Value Cast(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : ApplyOne("Cast", {x}, {{"DstT", dtype}});
}

Value ShapeOf(const Value& x) {
  return IsFullyKnown(x.shape()) ? Int32s(x.shape()) : ApplyOne("Shape", {x});
}

Value Reshape(const Value& x, const Shape& shape) {
  return ApplyOne("Reshape", {x, Int32s(shape)});
}

Value ReshapeLike(const Value& x, const Value& model) {
  return ApplyOne("Reshape", {x, ShapeOf(model)});
}

Value BroadcastLike(const Value& x, const Value& model) {
  return ApplyOne("BroadcastTo", {x, ShapeOf(model)});
}

Value ZerosLike(const Value& x) { return BroadcastLike(Tensor::Zeros({x.dtype(), {}}), x); }

Value Transpose(const Value& x, const IntList& permutation) {
  return ApplyOne("Transpose", {x, Int32s(permutation)});
}

Value Concat(const Values& pieces, int axis) {
  if (pieces.size() == 1) return pieces[0];
  Values inputs = pieces;
  inputs.emplace_back(axis);
  return ApplyOne("ConcatV2", std::move(inputs));
}

Value Stack(const Values& pieces, int axis) {
  return ApplyOne("Pack", pieces, {{"axis", int64_t{axis}}});
}

Values Split(const Value& x, const IntList& sizes, int axis) {
  return Apply("SplitV", {x, Int32s(sizes), axis}, {{"num_split", std::ssize(sizes)}});
}

Value Gather(const Value& x, const Value& indices, int axis) {
  return ApplyOne("GatherV2", {x, indices, axis});
}

Value SegmentSum(const Value& x, const Value& ids, const Value& num_segments) {
  return ApplyOne("UnsortedSegmentSum", {x, ids, num_segments});
}

std::pair<Value, Value> Unique(const Value& x) {
  const Values outputs = Apply("Unique", {x});
  return {outputs[0], outputs[1]};
}

Value Sum(const Value& x) { return Sum(x, AllAxes(x)); }
Value Mean(const Value& x) { return Mean(x, AllAxes(x)); }

Value Sum(const Value& x, const IntList& axes, bool keep_dims) {
  return ApplyOne("Sum", {x, Int32s(axes)}, {{"keep_dims", keep_dims}});
}

Value Mean(const Value& x, const IntList& axes, bool keep_dims) {
  return ApplyOne("Mean", {x, Int32s(axes)}, {{"keep_dims", keep_dims}});
}

Value SumLike(const Value& x, const Value& model) {
  if (!IsFullyKnown(model.shape())) {
    const Value axes = Apply("BroadcastGradientArgs", {ShapeOf(model), ShapeOf(x)})[0];
    return ReshapeLike(ApplyOne("Sum", {x, axes}, {{"keep_dims", true}}), model);
  }
  if (x.shape() == model.shape()) return x;
  IntList axes;
  const size_t added = x.rank() - model.rank();
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (axis < added || model.shape()[axis - added] == 1) axes.push_back(axis);
  }
  return Reshape(Sum(x, axes), model.shape());
}

Value L2Loss(const Value& x) { return ApplyOne("L2Loss", {x}); }

Value MatMul(const Value& a, const Value& b, bool transpose_a, bool transpose_b) {
  return ApplyOne("MatMul", {a, b}, {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}});
}

Value BiasAdd(const Value& x, const Value& bias) { return ApplyOne("BiasAdd", {x, bias}); }

Value Conv2D(const Value& x, const Value& filter, int stride, Padding padding) {
  return ApplyOne("Conv2D", {x, filter}, WindowAttributes(stride, padding));
}

Value DepthwiseConv2D(const Value& x, const Value& filter, int stride, Padding padding) {
  return ApplyOne("DepthwiseConv2dNative", {x, filter}, WindowAttributes(stride, padding));
}

Value SeparableConv2D(const Value& x, const Value& depthwise, const Value& pointwise, int stride,
                      Padding padding) {
  return Conv2D(DepthwiseConv2D(x, depthwise, stride, padding), pointwise);
}

Value Softmax(const Value& logits) { return ApplyOne("Softmax", {logits}); }
Value LogSoftmax(const Value& logits) { return ApplyOne("LogSoftmax", {logits}); }

BatchNormResult BatchNorm(const Value& x, const Value& scale, const Value& offset, float epsilon) {
  const Value none = Tensor::Vector<float>({});
  const Values outputs = Apply("FusedBatchNorm", {x, scale, offset, none, none},
                               {{"epsilon", epsilon}, {"is_training", true}});
  return {outputs[0], outputs[1], outputs[2]};
}

Value BatchNorm(const Value& x, const Value& scale, const Value& offset, const Value& mean,
                const Value& variance, float epsilon) {
  return ApplyOne("FusedBatchNorm", {x, scale, offset, mean, variance},
                  {{"epsilon", epsilon}, {"is_training", false}});
}

}  // namespace kifumill::core
