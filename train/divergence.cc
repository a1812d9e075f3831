#include "train/divergence.h"

#include <cmath>

#include "train/learner.h"

namespace kifumill::train {
namespace {

// A mean loss is then good to about 0.1, at under a hundredth of a generation's work.
constexpr int kProbeExamples = 128;

double MeanLoss(const net::CompiledModel& model, std::span<const Sample* const> samples) {
  const go::InputFormat input = model.input();
  const size_t moves = input.moves();
  std::vector<go::PlaneBits> planes;
  for (const Sample* sample : samples) {
    planes.insert(planes.end(), sample->bits.begin(), sample->bits.end());
  }
  std::vector<float> policies(samples.size() * moves);
  std::vector<float> values(samples.size());
  model.NewEvaluator()->Evaluate(planes, policies, values);

  const Batch batch({.input = input}, samples);
  const std::span wanted_policies = batch.targets.at("policy").values.values();
  const std::span wanted_values = batch.targets.at("value").values.values();
  double sum = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    go::Softmax(std::span(policies).subspan(i * moves, moves));
    sum += std::pow(values[i] - wanted_values[i], 2);
  }
  for (size_t i = 0; i < policies.size(); ++i) {
    sum -= wanted_policies[i] * std::log(std::max(policies[i], 1e-38F));
  }
  return sum / static_cast<double>(samples.size());
}

}  // namespace

double LossLimit(double last, double ratio, go::InputFormat input) {
  const double knowing_nothing = std::log(input.moves()) + 1;
  // Such a model has nothing to lose, and a young network's first steps can be wild.
  if (last > 0.9 * knowing_nothing) return std::max(last, 2 * ratio * knowing_nothing);
  return ratio * last + 0.5;
}

void CheckNotFarWorse(const net::CompiledModel& candidate, const net::CompiledModel& last,
                      std::optional<double> training_loss, const Window& window, double ratio,
                      int64_t step) {
  if (window.size() == 0) return;
  Random random(step);
  std::vector<const Sample*> probe = window.Pick(kProbeExamples, random);
  std::erase_if(probe, [](const Sample* sample) { return sample->bits.empty(); });
  if (probe.empty()) return;

  const double before = MeanLoss(last, probe);
  const double now = std::max(MeanLoss(candidate, probe), training_loss.value_or(0));
  if (now <= LossLimit(before, ratio, last.input())) return;
  throw Diverged(fmt::format(
      "training has diverged: at step {} the loss is {:.2f}, where that of {} is {:.2f}, so "
      "nothing is saved or published. Try a lower learning rate; --max_loss_ratio=0 publishes "
      "regardless",
      step, now, last.name(), before));
}

}  // namespace kifumill::train
