#pragma once

#include "base/thread_pool.h"
#include "net/compiled_model.h"

namespace kifumill::arena {

// Shares each batch among threads, so that a single search can use them all.
class ParallelEvaluator final : public go::Evaluator {
 public:
  ParallelEvaluator(const net::CompiledModel& model, int threads);

  go::InputFormat input_format() const override { return evaluators_[0]->input_format(); }
  uint64_t identity() const override { return evaluators_[0]->identity(); }
  void Evaluate(std::span<const go::PlaneBits> planes, std::span<float> logits,
                std::span<float> values) override;
  const go::Territory& territory() const override { return territory_; }

 private:
  std::vector<std::unique_ptr<go::Evaluator>> evaluators_;
  ThreadPool pool_;
  go::Territory territory_;
};

}  // namespace kifumill::arena
