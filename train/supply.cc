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
  const double ratio = options_.train_ratio;
  // As a difference of totals, so that no fraction is lost.
  const int64_t earned_before = Earned(examples_seen(), ratio);
  chunks_.Refresh();
  credit_ += Earned(examples_seen(), ratio) - earned_before;
  if (chunks_.window().size() == 0) return 0;
  return ratio == 0 ? std::numeric_limits<int64_t>::max() : credit_;
}

Batch Supply::Draw(int batch_size, bool random_symmetry, Random& random) {
  const int64_t samples = int64_t{batch_size} * options_.window.shards;
  samples_trained_ += samples;
  credit_ = std::max<int64_t>(credit_ - samples, 0);
  return chunks_.window().Draw(batch_size, random_symmetry, random);
}

std::vector<core::Variable> Supply::State() const {
  std::vector<core::Variable> state = chunks_.State();
  state.emplace_back(kSamplesTrainedName, core::Tensor::Scalar(samples_trained_));
  state.emplace_back(kCreditName, core::Tensor::Scalar(credit_));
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
