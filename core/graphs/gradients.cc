#include "core/gradients.h"

#include <unordered_set>
#include <utility>

#include "core/graphs/trace.h"
#include "core/ops.h"
#include "core/ops/op.h"

namespace kifumill::core {
namespace {

thread_local GradientTape* innermost_tape = nullptr;

void Accumulate(Value& sum, const Value& term) { sum = sum.has_value() ? sum + term : term; }

// The look-up's indices as an int64 vector, and its gradient as one row for each.
void AddSparseTerm(const Value& handle, const Value& indices, const Value& gradient,
                   std::pair<Values, Values>& terms) {
  Shape rows = handle.shape();
  rows[0] = kUnknown;
  terms.first.push_back(Cast(Reshape(indices, {kUnknown}), DType::kInt64));
  terms.second.push_back(Reshape(gradient, rows));
}

}  // namespace

Gradient Gradient::Deduplicated() const {
  if (!is_sparse()) return *this;
  const auto [distinct, places] = Unique(indices);
  return {variable, SegmentSum(values, places, Gather(ShapeOf(distinct), 0)), distinct};
}

Value Gradient::Dense() const {
  return is_sparse() ? SegmentSum(values, indices, variable.shape()[0]) : values;
}

GradientTape::GradientTape()
    : outer_(std::exchange(innermost_tape, this)), trace_(Trace::Current()) {}

GradientTape::~GradientTape() { innermost_tape = outer_; }

bool GradientTape::IsRecording() { return innermost_tape != nullptr; }

void GradientTape::Record(const OpDef& op, const Values& inputs, const Values& outputs,
                          const Attributes& attributes) {
  for (GradientTape* tape = innermost_tape; tape; tape = tape->outer_) {
    if (tape->trace_ == Trace::Current())
      tape->entries_.push_back({&op, inputs, outputs, attributes});
  }
}

GradientTape::Sums GradientTape::Backpropagate(const Value& loss, const Values& sources) {
  // The backward ops are recorded too, so work on a copy.
  const std::vector<Entry> entries = entries_;
  std::unordered_set<const void*> affected;
  const auto is_affected = [&](const Value& value) { return affected.contains(value.id()); };
  for (const Value& source : sources) affected.insert(source.id());
  for (const Entry& entry : entries) {
    if (std::ranges::none_of(entry.inputs, is_affected)) continue;
    for (const Value& output : entry.outputs) {
      if (output.dtype() == DType::kFloat32) affected.insert(output.id());
    }
  }

  Sums sums;
  if (is_affected(loss)) sums.dense[loss.id()] = BroadcastLike(1.0, loss);
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const auto& [op, inputs, outputs, attributes] = *entry;
    Values upstream;
    for (const Value& output : outputs) upstream.push_back(sums.dense[output.id()]);
    if (std::ranges::none_of(upstream, &Value::has_value)) continue;
    if (std::ranges::none_of(inputs, is_affected)) continue;

    if (op->name == "ReadVariableOp") {
      Accumulate(sums.dense[inputs[0].id()], upstream[0]);
    } else if (op->name == "ResourceGather") {
      AddSparseTerm(inputs[0], inputs[1], upstream[0], sums.sparse[inputs[0].id()]);
    } else if (op->gradient) {
      GradientCall call = {inputs, outputs, attributes, upstream};
      for (const Value& input : inputs) call.needed.push_back(is_affected(input));
      const Values terms = op->gradient(call);
      for (size_t i = 0; i < terms.size(); ++i) {
        if (call.needed[i] && terms[i].has_value())
          Accumulate(sums.dense[inputs[i].id()], terms[i]);
      }
    } else {
      Fail("the op {} has no gradient", op->name);
    }
  }
  return sums;
}

Gradients GradientTape::Differentiate(const Value& loss, const std::vector<Variable>& variables) {
  Values handles;
  for (const Variable& variable : variables) handles.push_back(variable.handle());
  Sums sums = Backpropagate(loss, handles);

  Gradients gradients;
  for (const Variable& variable : variables) {
    const Value& dense = sums.dense[variable.handle().id()];
    const auto& [indices, rows] = sums.sparse[variable.handle().id()];
    if (indices.empty()) {
      if (dense.has_value()) gradients.push_back({variable, dense});
      continue;
    }
    const Gradient sparse = {variable, Concat(rows, 0), Concat(indices, 0)};
    gradients.push_back(dense.has_value() ? Gradient{variable, dense + sparse.Dense()} : sparse);
  }
  return gradients;
}

Values GradientTape::Differentiate(const Value& loss, const Values& sources) {
  Sums sums = Backpropagate(loss, sources);
  Values gradients;
  for (const Value& source : sources) {
    const Value& sum = sums.dense[source.id()];
    gradients.push_back(sum.has_value() ? sum : ZerosLike(source));
  }
  return gradients;
}

Value GlobalNorm(const Gradients& gradients) {
  Value half_squares = 0.0;
  for (const Gradient& gradient : gradients) {
    half_squares = half_squares + L2Loss(gradient.Deduplicated().values);
  }
  return Sqrt(half_squares * 2);
}

Gradients ClipByGlobalNorm(Gradients gradients, double max_norm) {
  if (!(max_norm > 0)) Fail("gradients cannot be clipped to a norm of {}", max_norm);
  const Value scale = max_norm / Maximum(GlobalNorm(gradients), max_norm);
  for (Gradient& gradient : gradients) gradient.values = gradient.values * scale;
  return gradients;
}

}  // namespace kifumill::core
