#include "core/variable.h"

namespace kifumill::core {

Variable::Variable(std::string name, const Tensor& initial_value, Partitioner partitioner,
                   bool trainable)
    : storage_(std::make_shared<VariableStorage>(std::move(name), initial_value, partitioner)),
      handle_(Tensor::Handle(storage_)),
      trainable_(trainable && initial_value.dtype() == DType::kFloat32) {}

Shape Variable::partitions() const {
  Shape counts(shape().size(), 1);
  if (!counts.empty()) counts[storage_->partitioner().axis] = storage_->partitioner().count;
  return counts;
}

Value Variable::Read() const { return Call("ReadVariableOp", {})[0]; }

void Variable::Assign(const Value& value) const {
  Call("AssignVariableOp", {value.AdaptedTo(spec().dtype)});
}

void Variable::AssignAdd(const Value& value) const {
  Call("AssignAddVariableOp", {value.AdaptedTo(spec().dtype)});
}

Value Variable::Gather(const Value& indices) const { return Call("ResourceGather", {indices})[0]; }

void Variable::ScatterAdd(const Value& indices, const Value& rows) const {
  Call("ResourceScatterAdd", {indices, rows});
}

void Variable::ScatterUpdate(const Value& indices, const Value& rows) const {
  Call("ResourceScatterUpdate", {indices, rows});
}

std::unique_lock<std::recursive_mutex> Variable::Lock() const {
  return std::unique_lock(storage_->mutex());
}

Values Variable::Call(std::string_view op, Values arguments) const {
  arguments.insert(arguments.begin(), handle_);
  return Apply(op, std::move(arguments), {{"dtype", spec().dtype}});
}

}  // namespace kifumill::core
