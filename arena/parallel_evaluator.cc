#include "arena/parallel_evaluator.h"

namespace kifumill::arena {

ParallelEvaluator::ParallelEvaluator(const net::CompiledModel& model, int threads)
    : pool_(threads) {
  for (int i = 0; i < threads; ++i) evaluators_.push_back(model.NewEvaluator());
}

void ParallelEvaluator::Evaluate(std::span<const go::PlaneBits> planes, std::span<float> logits,
                                 std::span<float> values) {
  const go::InputFormat input = input_format();
  const size_t parts = std::min(evaluators_.size(), values.size());
  pool_.ForEach(static_cast<int64_t>(parts), [&](size_t part) {
    const size_t first = values.size() * part / parts;
    const size_t count = values.size() * (part + 1) / parts - first;
    evaluators_[part]->Evaluate(planes.subspan(first * input.points(), count * input.points()),
                                logits.subspan(first * input.moves(), count * input.moves()),
                                values.subspan(first, count));
  });
  territory_.clear();
  for (const auto& evaluator : std::span(evaluators_).first(parts)) {
    territory_.Append(evaluator->territory(), 0, evaluator->territory().scores.size());
  }
}

}  // namespace kifumill::arena
