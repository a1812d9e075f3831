#include "core/variable_store.h"

namespace kifumill::core {

std::optional<Variable> VariableStore::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(variables_[found->second]);
}

Variable VariableStore::Get(std::string_view name) const {
  if (auto variable = Find(name)) return *variable;
  Fail("variable \"{}\" does not exist", name);
}

std::vector<Variable> VariableStore::TrainableVariables() const {
  std::vector<Variable> trainable;
  std::ranges::copy_if(variables_, std::back_inserter(trainable), &Variable::trainable);
  return trainable;
}

Variable VariableStore::GlobalStep() {
  return VariableScope(*this, {Reuse::kAuto}).Get("global_step", {}, {.dtype = DType::kInt64});
}

VariableScope::VariableScope(VariableStore& store, const ScopeOptions& options)
    : store_(&store),
      reuse_(options.reuse.value_or(Reuse::kOff)),
      partitioner_(options.partitioner.value_or(Partitioner())) {}

VariableScope VariableScope::Sub(std::string_view name, const ScopeOptions& options) const {
  VariableScope inner(*store_,
                      {options.reuse.value_or(reuse_), options.partitioner.value_or(partitioner_)});
  inner.prefix_ = fmt::format("{}{}/", prefix_, name);
  return inner;
}

Variable VariableScope::Get(std::string_view name, const Shape& shape,
                            const VariableOptions& options) const {
  const std::string full_name = prefix_ + std::string(name);
  const TensorSpec spec = {options.dtype, shape};
  if (auto existing = store_->Find(full_name)) {
    if (reuse_ == Reuse::kOff) Fail("variable \"{}\" already exists, and reuse is off", full_name);
    if (existing->spec() != spec) {
      Fail("variable \"{}\" is {}, not {}", full_name, Format(existing->spec()), Format(spec));
    }
    return *existing;
  }
  if (reuse_ == Reuse::kOn) Fail("variable \"{}\" does not exist, and reuse is on", full_name);

  try {
    if (spec.dtype != DType::kFloat32 && !IsInteger(spec.dtype)) {
      Fail("it must be float32, int32 or int64");
    }
    const Initializer initializer = options.initializer     ? options.initializer
                                    : IsInteger(spec.dtype) ? Zeros()
                                                            : GlorotUniform();
    Random random(store_->seed_, Fingerprint(full_name));
    const Tensor value = initializer(spec, random);
    if (value.spec() != spec)
      Fail("it is {}, but starts as {}", Format(spec), Format(value.spec()));
    store_->variables_.emplace_back(full_name, value, options.partitioner.value_or(partitioner_),
                                    options.trainable);
  } catch (const Error& error) {
    Fail("variable \"{}\": {}", full_name, error.what());
  }
  store_->by_name_[full_name] = store_->variables_.size() - 1;
  return store_->variables_.back();
}

}  // namespace kifumill::core
