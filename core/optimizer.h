#pragma once

#include "core/gradients.h"
#include "core/schedules.h"
#include "core/update_rules.h"
#include "core/variable_store.h"

namespace kifumill::core {

// Applies an update rule to variables, eagerly or in a trace. All its state is variables in the
// store, partitioned as the ones that they belong to, so it survives a checkpoint.
class Optimizer {
 public:
  Optimizer(VariableStore& store, UpdateRule rule, Schedule learning_rate);
  virtual ~Optimizer() = default;

  // Takes one step, and advances the global step. Sparse gradients sum repeated indices first.
  // A gradient that does not fit is an error that changes nothing.
  virtual void Apply(const Gradients& gradients);

  // Creates the state for `variables`, which Apply otherwise does when it first meets them. Call it
  // before restoring a checkpoint.
  virtual void CreateSlots(const std::vector<Variable>& variables);

  const std::vector<std::string>& slot_names() const { return rule_.slots; }
  Variable Slot(const Variable& variable, std::string_view name) const;

 protected:
  // Throws if a gradient does not fit its variable, before anything has changed.
  static void Check(const Gradients& gradients);
  Variable Counter(const std::string& name) const;

 private:
  void ApplyOne(const Gradient& gradient, const Value& rate, const Value& t) const;

  VariableStore& store_;
  UpdateRule rule_;
  Schedule learning_rate_;
};

// Collects the gradients of `steps` calls, and then applies their mean: a batch as many times the
// size, in the same memory. The global step counts those applications.
class AccumulatingOptimizer : public Optimizer {
 public:
  AccumulatingOptimizer(VariableStore& store, UpdateRule rule, Schedule learning_rate, int steps);

  void Apply(const Gradients& gradients) override;
  void CreateSlots(const std::vector<Variable>& variables) override;

 private:
  int steps_;
  Variable collected_;
};

}  // namespace kifumill::core
