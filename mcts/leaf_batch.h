#pragma once

#include <deque>

#include "go/evaluator.h"
#include "mcts/evaluation_cache.h"
#include "mcts/search.h"

namespace kifumill::mcts {

// Gathers leaves from any number of searches, and has the network evaluate them together. Each goes
// in under a random symmetry. One thread at a time.
class LeafBatch {
 public:
  // `cache` may be null.
  explicit LeafBatch(go::Evaluator& evaluator, EvaluationCache* cache = nullptr);

  // Takes as many leaves as `search` will give. Those in the cache go straight back to it.
  void Collect(Search& search, Random& random);
  // Runs the network. Between this and Deliver, collect nothing and leave the evaluator alone.
  void Evaluate();
  // Hands the results to their searches, and empties the batch.
  void Deliver();

  // All three, until `search` is done.
  void Finish(Search& search, Random& random);

  size_t size() const { return size_; }
  int64_t evaluations() const { return evaluations_; }
  int64_t cache_hits() const { return cache_hits_; }

 private:
  struct Request {
    Leaf leaf;
    Search* search = nullptr;
    go::Symmetry symmetry = 0;  // From the leaf to the network's input.
    uint64_t key = 0;
    go::Symmetry key_symmetry = 0;  // From the leaf to its entry in the cache.
  };

  void SetKey(Request& request, std::span<const go::PlaneBits> planes) const;
  bool AnswerFromCache(const Request& request);

  go::Evaluator& evaluator_;
  EvaluationCache* cache_;
  go::InputFormat input_;
  const go::Geometry& geometry_;
  std::deque<Request> requests_;  // The first size_ are in use.
  size_t size_ = 0;
  std::vector<go::PlaneBits> planes_;
  std::vector<float> logits_;
  std::vector<float> values_;
  int64_t evaluations_ = 0;
  int64_t cache_hits_ = 0;
};

}  // namespace kifumill::mcts
