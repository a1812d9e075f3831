// Arithmetic on single elements. Floats run on the vector kernels, integers on plain loops.

#include "core/graphs/elementwise_program.h"
#include "core/ops.h"
#include "core/ops/families.h"

namespace kifumill::core {
namespace {

using enum Elementwise;

constexpr bool Compares(Elementwise op) {
  return op == kGreater || op == kGreaterEqual || op == kEqual;
}

int64_t IntegerPower(int64_t base, int64_t exponent) {
  if (exponent < 0) Fail("an integer cannot be raised to a negative power");
  int64_t result = 1;
  for (; exponent > 0; exponent >>= 1, base = WrappingMul(base, base)) {
    if (exponent & 1) result = WrappingMul(result, base);
  }
  return result;
}

int64_t OnIntegers(Elementwise op, int64_t a, int64_t b, int64_t c) {
  constexpr int64_t kMinusOne = -1;
  // clang-format off
  switch (op) {
    case kAdd:          return WrappingAdd(a, b);
    case kSub:          return WrappingAdd(a, WrappingMul(b, kMinusOne));
    case kMul:          return WrappingMul(a, b);
    case kMaximum:      return std::max(a, b);
    case kMinimum:      return std::min(a, b);
    case kPow:          return IntegerPower(a, b);
    case kNeg:          return WrappingMul(a, kMinusOne);
    case kAbs:          return a < 0 ? WrappingMul(a, kMinusOne) : a;
    case kSign:         return (a > 0) - (a < 0);
    case kSquare:       return WrappingMul(a, a);
    case kGreater:      return a > b;
    case kGreaterEqual: return a >= b;
    case kEqual:        return a == b;
    case kSelect:       return a ? b : c;
    default:            Fail("the input must be float32");
  }
  // clang-format on
}

Specs InferElementwise(Elementwise op, const OpCall& call) {
  if (op == kSelect && call.dtype(0) != DType::kBool) Fail("the condition must be bool");
  const DType dtype = call.inputs.back().spec->dtype;
  if (dtype != DType::kFloat32) OnIntegers(op, 0, 0, 0);
  Shape shape;
  for (const Operand& input : call.inputs) shape = BroadcastShapes(shape, input.spec->shape);
  return {{Compares(op) ? DType::kBool : dtype, shape}};
}

Tensors ComputeOnFloats(const ElementwiseProgram& program, const OpCall& call) {
  const Shape& shape = call.outputs[0].shape;
  std::array<Tensor, 3> repeated;
  std::array<Operand, 3> inputs;
  std::ranges::copy(call.inputs, inputs.begin());
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.tensor(i).size() == 1 || call.shape(i) == shape) continue;
    repeated[i] = BroadcastTensor(call.tensor(i), shape);
    inputs[i] = {&repeated[i].spec(), &repeated[i], nullptr, !repeated[i].is_shared()};
  }
  return program.Run(std::span(inputs).first(call.inputs.size()), shape);
}

Tensors ComputeElementwise(Elementwise op, const OpCall& call) {
  const TensorSpec& spec = call.outputs[0];
  const int last = static_cast<int>(call.inputs.size()) - 1;
  const std::array<int, 3> operands = {0, std::min(1, last), last};
  if (call.dtype(last) == DType::kFloat32) {
    return ComputeOnFloats({{{op, operands, spec.dtype}}}, call);
  }

  Tensors inputs;
  for (const Operand& input : call.inputs) {
    inputs.push_back(BroadcastTensor(input.value->CastTo(DType::kInt64), spec.shape));
  }
  Tensor result = Tensor::Uninitialized({DType::kInt64, spec.shape});
  for (int64_t i = 0; i < result.size(); ++i) {
    const auto at = [&](int operand) { return inputs[operands[operand]].data<int64_t>()[i]; };
    result.mutable_data<int64_t>()[i] = OnIntegers(op, at(0), at(1), at(2));
  }
  return {result.CastTo(spec.dtype)};
}

// The gradient for input `i`, before any broadcast is undone.
Value Partial(Elementwise op, const GradientCall& call, size_t i) {
  const Value& dy = call.dy();
  const Value& y = call.outputs[0];
  const Value& a = call.inputs.front();
  const Value& b = call.inputs.back();
  const auto either = [&](const Value& first_taken, bool is_first) {
    return is_first ? Where(first_taken, dy, 0.0) : Where(first_taken, 0.0, dy);
  };
  // clang-format off
  switch (op) {
    case kAdd:     return dy;
    case kSub:     return i == 0 ? dy : -dy;
    case kMul:     return dy * (i == 0 ? b : a);
    case kDiv:     return i == 0 ? dy / b : -dy * y / b;
    case kMaximum: return either(a >= b, i == 0);
    case kMinimum: return either(a <= b, i == 0);
    case kSelect:  return either(a, i == 1);
    case kPow:     return dy * (i == 0 ? b * Pow(a, b - 1) : y * Log(Where(a > 0, a, 1)));
    case kNeg:     return -dy;
    case kAbs:     return dy * Sign(a);
    case kSign:    return ZerosLike(a);
    case kSquare:  return dy * a * 2;
    case kSqrt:    return dy / y * 0.5;
    case kRsqrt:   return dy * y / a * -0.5;
    case kExp:     return dy * y;
    case kExpm1:   return dy * (y + 1);
    case kLog:     return dy / a;
    case kSin:     return dy * Cos(a);
    case kCos:     return -dy * Sin(a);
    case kTanh:    return dy * (1 - Square(y));
    case kSigmoid: return dy * y * (1 - y);
    case kRelu:    return Apply("ReluGrad", {dy, y})[0];
    default:       Fail("it has no gradient");
  }
  // clang-format on
}

Values ElementwiseGradient(Elementwise op, const GradientCall& call) {
  Values gradients(call.inputs.size());
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (!call.needed[i]) continue;
    gradients[i] = Partial(op, call, i);
    if (gradients.size() > 1) gradients[i] = SumLike(gradients[i], call.inputs[i]);
  }
  return gradients;
}

template <Elementwise kOp>
OpDef Define(std::string_view name, std::string_view inputs, std::string_view output) {
  return {.name = name,
          .inputs = inputs,
          .outputs = output,
          .infer = [](const OpCall& call) { return InferElementwise(kOp, call); },
          .compute = [](const OpCall& call) { return ComputeElementwise(kOp, call); },
          .gradient = [](const GradientCall& call) { return ElementwiseGradient(kOp, call); },
          .elementwise = kOp};
}

template <Elementwise kOp>
OpDef Unary(std::string_view name) {
  return Define<kOp>(name, "x:T", "y");
}

template <Elementwise kOp>
OpDef Binary(std::string_view name) {
  return Define<kOp>(name, "x:T y:T", "z");
}

}  // namespace

Shape BroadcastShapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto size = result.end() - std::ssize(shorter);
  for (const int64_t other : shorter) {
    if (*size == 1 || (*size == kUnknown && other != 1)) *size = other;
    if (other != 1 && other != kUnknown && other != *size) {
      Fail("shapes {} and {} do not broadcast", Format(a), Format(b));
    }
    ++size;
  }
  return result;
}

std::vector<OpDef> ElementwiseOps() {
  return {
      Binary<kAdd>("Add"),
      Binary<kSub>("Sub"),
      Binary<kMul>("Mul"),
      Binary<kDiv>("RealDiv"),
      Binary<kMaximum>("Maximum"),
      Binary<kMinimum>("Minimum"),
      Binary<kPow>("Pow"),
      Binary<kGreater>("Greater"),
      Binary<kGreaterEqual>("GreaterEqual"),
      Binary<kEqual>("Equal"),
      Unary<kNeg>("Neg"),
      Unary<kAbs>("Abs"),
      Unary<kSign>("Sign"),
      Unary<kSquare>("Square"),
      Unary<kSqrt>("Sqrt"),
      Unary<kRsqrt>("Rsqrt"),
      Unary<kExp>("Exp"),
      Unary<kExpm1>("Expm1"),
      Unary<kLog>("Log"),
      Unary<kSin>("Sin"),
      Unary<kCos>("Cos"),
      Unary<kTanh>("Tanh"),
      Unary<kSigmoid>("Sigmoid"),
      Define<kRelu>("Relu", "features:T", "activations"),
      Define<kReluGradient>("ReluGrad", "gradients:T features:T", "backprops"),
      Define<kSelect>("SelectV2", "condition t:T e:T", "output"),
  };
}

}  // namespace kifumill::core
