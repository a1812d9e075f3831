// Ops on variables. Input 0 is the handle, and the attribute "dtype" the variable's type.

#include "core/ops/families.h"
#include "core/variable_storage.h"

namespace kifumill::core {
namespace {

TensorSpec VariableSpec(const OpCall& call) {
  if (call.dtype(0) != DType::kResource) Fail("input 0 must be a variable");
  return {call.attributes.Get<DType>("dtype"), call.shape(0)};
}

VariableStorage& StorageOf(const OpCall& call) { return *call.tensor(0).variable(); }

Specs InferHandle(const OpCall& call) {
  return {{DType::kResource, call.attributes.Get<ShapeAttribute>("shape").shape}};
}

Tensors ComputeHandle(const OpCall& call) {
  if (!call.attributes.contains("_handle")) Fail("an imported variable has no value");
  return {call.attributes.Get<Tensor>("_handle")};
}

Specs InferRows(const OpCall& call) { return {RowsSpec(VariableSpec(call), call.spec(1))}; }

// The storage checks updates itself, so that its errors name the variable.
Specs InferUpdate(const OpCall& call) {
  VariableSpec(call);
  return {};
}

template <UpdateKind kKind>
Tensors ComputeAssign(const OpCall& call) {
  StorageOf(call).Update(kKind, call.tensor(1));
  return {};
}

template <UpdateKind kKind>
Tensors ComputeScatter(const OpCall& call) {
  StorageOf(call).UpdateRows(kKind, call.tensor(1), call.tensor(2));
  return {};
}

}  // namespace

// The tape knows the two reading ops, and gives their gradients to the variable.
std::vector<OpDef> VariableOps() {
  using Call = const OpCall&;
  using enum UpdateKind;
  constexpr std::string_view kAssign = "resource value:dtype";
  constexpr std::string_view kScatter = "resource indices:Tindices updates:dtype";
  return {
      {"VarHandleOp", "", "resource", InferHandle, ComputeHandle},
      {"ReadVariableOp", "resource", "value", [](Call c) { return Specs{VariableSpec(c)}; },
       [](Call c) { return Tensors{StorageOf(c).Read()}; }, nullptr, true},
      {"ResourceGather", "resource indices:Tindices", "output", InferRows,
       [](Call c) { return Tensors{StorageOf(c).ReadRows(c.tensor(1))}; }, nullptr, true},
      {"AssignVariableOp", kAssign, "", InferUpdate, ComputeAssign<kReplace>, nullptr, true},
      {"AssignAddVariableOp", kAssign, "", InferUpdate, ComputeAssign<kAdd>, nullptr, true},
      {"ResourceScatterUpdate", kScatter, "", InferUpdate, ComputeScatter<kReplace>, nullptr, true},
      {"ResourceScatterAdd", kScatter, "", InferUpdate, ComputeScatter<kAdd>, nullptr, true},
  };
}

}  // namespace kifumill::core
