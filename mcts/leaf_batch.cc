#include "mcts/leaf_batch.h"

#include "base/bytes.h"

namespace kifumill::mcts {
namespace {

// Later than this, two games hardly ever mirror each other, and eight hashes are not worth it.
constexpr int kOpeningMoves = 10;

using LogitArray = std::array<float, go::kMaxMoves>;
using PlaneArray = std::array<go::PlaneBits, go::kMaxPoints>;

}  // namespace

LeafBatch::LeafBatch(go::Evaluator& evaluator, EvaluationCache* cache)
    : evaluator_(evaluator),
      cache_(cache && cache->capacity() > 0 ? cache : nullptr),
      input_(evaluator.input_format()),
      geometry_(go::Geometry::Of(input_.board_size)) {}

void LeafBatch::Collect(Search& search, Random& random) {
  const size_t points = input_.points();
  while (true) {
    if (requests_.size() == size_) requests_.push_back({Leaf(input_.board_size)});
    Request& request = requests_[size_];
    if (!search.SelectLeaf(request.leaf, random)) return;
    request.search = &search;

    PlaneArray storage;
    const std::span planes = std::span(storage).first(points);
    ComputePlanes(request.leaf.position, input_.features, planes);
    if (cache_) {
      SetKey(request, planes);
      if (AnswerFromCache(request)) continue;
    }
    request.symmetry = static_cast<go::Symmetry>(random.Below(go::kNumSymmetries));
    planes_.resize(std::max(planes_.size(), (size_ + 1) * points));
    geometry_.Turn<go::PlaneBits>(request.symmetry, planes, &planes_[size_++ * points]);
  }
}

// The key is a hash of the network's whole input, so a hit is what the network would have said.
void LeafBatch::SetKey(Request& request, std::span<const go::PlaneBits> planes) const {
  std::pair least(Fingerprint(AsBytes(planes)), go::Symmetry{0});
  if (request.leaf.position.move_number() <= kOpeningMoves) {
    PlaneArray image;
    for (go::Symmetry symmetry = 1; symmetry < go::kNumSymmetries; ++symmetry) {
      geometry_.Turn(symmetry, planes, image.data());
      least =
          std::min(least, {Fingerprint(AsBytes(std::span(image).first(planes.size()))), symmetry});
    }
  }
  request.key = Mix(least.first ^ evaluator_.identity());
  request.key_symmetry = least.second;
}

bool LeafBatch::AnswerFromCache(const Request& request) {
  LogitArray storage;
  const std::span stored = std::span(storage).first(input_.moves());
  float value = 0;
  std::optional<float> score;
  if (!cache_->Find(request.key, stored, value, &score)) return false;
  LogitArray logits;
  geometry_.Turn<float>(go::Inverse(request.key_symmetry), stored, logits.data());
  request.search->Expand(request.leaf, logits, value, score);
  ++cache_hits_;
  return true;
}

void LeafBatch::Evaluate() {
  logits_.resize(size_ * input_.moves());
  values_.resize(size_);
  evaluator_.Evaluate(std::span(planes_).first(size_ * input_.points()), logits_, values_);
  evaluations_ += static_cast<int64_t>(size_);
}

void LeafBatch::Deliver() {
  const size_t moves = input_.moves();
  const go::Territory& territory = evaluator_.territory();
  for (size_t i = 0; i < size_; ++i) {
    const Request& request = requests_[i];
    LogitArray logits;
    geometry_.Turn<float>(go::Inverse(request.symmetry),
                          std::span(logits_).subspan(i * moves, moves), logits.data());
    const auto score = territory.empty() ? std::nullopt : std::optional(territory.scores[i]);
    request.search->Expand(request.leaf, logits, values_[i], score);
    if (!cache_) continue;
    LogitArray stored;
    geometry_.Turn<float>(request.key_symmetry, std::span(logits).first(moves), stored.data());
    cache_->Insert(request.key, std::span(stored).first(moves), values_[i], score);
  }
  size_ = 0;
}

void LeafBatch::Finish(Search& search, Random& random) {
  while (!search.done()) {
    Collect(search, random);
    Evaluate();
    Deliver();
  }
}

}  // namespace kifumill::mcts
