#include "core/value.h"

#include "core/gradients.h"
#include "core/graphs/trace.h"
#include "core/ops/op.h"

namespace kifumill::core {

Value::Value(Tensor tensor) : Value(std::move(tensor), false) {}

Value::Value(Tensor tensor, bool is_literal)
    : Value(State{tensor.spec(), std::move(tensor), is_literal}) {}

const Value::State& Value::state() const {
  if (!state_) Fail("an empty Value was used");
  return *state_;
}

const Tensor& Value::tensor() const {
  if (is_symbolic()) {
    Fail("a traced value has no elements; use Cond or While to branch or loop on it");
  }
  return state_->tensor;
}

Value Value::AdaptedTo(DType dtype) const {
  if (!state().is_literal || !IsInteger(this->dtype())) return *this;
  return {tensor().CastTo(dtype), true};
}

Values Apply(std::string_view op, Values inputs, const Attributes& attributes) {
  const OpDef* def = FindOp(op);
  if (!def) Fail("unknown op \"{}\"", op);

  const auto arguments = def->Arguments(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].state().is_literal || arguments[i].type_attribute.empty()) continue;
    for (size_t j = 0; j < inputs.size(); ++j) {
      if (arguments[j].type_attribute != arguments[i].type_attribute) continue;
      if (inputs[j].dtype() == DType::kFloat32 || !inputs[j].state().is_literal) {
        inputs[i] = inputs[i].AdaptedTo(inputs[j].dtype());
      }
    }
  }

  Values outputs;
  if (Trace* trace = Trace::Current()) {
    outputs = trace->Add(op, op, inputs, attributes);
  } else {
    Tensors tensors;
    for (const Value& input : inputs) tensors.push_back(input.tensor());
    try {
      for (Tensor& output : def->Run(tensors, attributes)) outputs.emplace_back(std::move(output));
    } catch (const Error& error) {
      Fail("{}: {}", op, error.what());
    }
  }
  GradientTape::Record(*def, inputs, outputs, attributes);
  return outputs;
}

}  // namespace kifumill::core
