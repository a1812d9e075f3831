#include "train/supply.h"

#include <limits>

#include "train/start.h"

namespace kifumill::train {
namespace {

constexpr const char* kCreditName = "kifumill/sample_credit";

int64_t Earned(int64_t examples, double ratio) {
  return static_cast<int64_t>(ratio * static_cast<double>(examples));
}

}  // namespace

int64_t Supply::Refresh() {
  Earn({.examples = chunks_.Scan(WantedWindow())});
  TopUp();
  chunks_.CountQueue();
  if (chunks_.window().size() == 0) return 0;
  if (options_.train_ratio == 0) return std::numeric_limits<int64_t>::max();
  return credit_ + Earned(examples_seen(), pace()) - Earned(chunks_.examples_admitted(), pace());
}

void Supply::TopUp() {
  const auto is_short = [&] {
    return chunks_.window().size() == 0 ||
           2 * UndrawnExamples() < WindowSize(options_.window, chunks_.examples_admitted());
  };
  while (chunks_.has_queue() && is_short()) Earn(chunks_.Admit());
  chunks_.Trim(WantedWindow());
}

int64_t Supply::WantedWindow() const {
  return std::max(WindowSize(options_.window, chunks_.examples_admitted()),
                  std::min(2 * UndrawnExamples(), options_.window.max_examples));
}

int64_t Supply::UndrawnExamples() const { return Earned(credit_, 1 / pace()); }

void Supply::Earn(ChunkFollower::Admitted admitted) {
  // As a difference of totals, so that no fraction is lost.
  const int64_t total = chunks_.examples_admitted();
  credit_ +=
      Earned(Earned(total, pace()) - Earned(total - admitted.examples, pace()), admitted.share);
}

Batch Supply::Draw(int batch_size, bool random_symmetry, Random& random) {
  const int64_t samples = int64_t{batch_size} * options_.window.shards;
  while (chunks_.has_queue() && credit_ < samples) Earn(chunks_.Admit());
  TopUp();
  samples_trained_ += samples;
  credit_ = std::max<int64_t>(credit_ - samples, 0);
  return chunks_.window().Draw(batch_size, random_symmetry, random);
}

std::vector<core::Variable> Supply::State() const {
  std::vector<core::Variable> state = chunks_.State();
  state.emplace_back(kSamplesTrainedName, core::Tensor::Scalar(samples_trained_));
  state.emplace_back(kCreditName, core::Tensor::Scalar(options_.train_ratio > 0 ? credit_ : 0));
  return state;
}

void Supply::Restore(const core::Checkpoint& checkpoint) {
  chunks_.Restore(checkpoint);
  samples_trained_ = checkpoint.Read(kSamplesTrainedName).scalar<int64_t>();
  credit_ = checkpoint.entries().contains(kCreditName)
                ? checkpoint.Read(kCreditName).scalar<int64_t>()
                : Earned(examples_seen(), options_.former_train_ratio) - samples_trained_;
  credit_ = std::max<int64_t>(credit_, 0);
}

}  // namespace kifumill::train
