#include "train/optimizer_choice.h"

namespace kifumill::train {
namespace {

std::vector<std::pair<std::string, core::UpdateRule>> AllRules(const OptimizerOptions& options) {
  const core::AdamSettings adam = {.beta1 = options.momentum};
  const core::WeightDecay decay = {options.weight_decay, {"/(bias|beta|gamma)$"}};
  return {{"sgd", core::Sgd()},
          {"momentum", core::Momentum(options.momentum)},
          {"nesterov", core::Nesterov(options.momentum)},
          {"qhm", core::Qhm(options.momentum)},
          {"adam", core::Adam(adam)},
          {"lazy_adam", core::LazyAdam(adam)},
          {"amsgrad", core::AmsGrad(adam)},
          {"adamw", core::AdamW(decay, adam)},
          {"qhadam", core::QhAdam(0.7, 1, adam)},
          {"radam", core::RAdam(adam)},
          {"lamb", core::Lamb(decay, {.beta1 = options.momentum, .epsilon = 1e-6})},
          {"muon", core::Muon(decay, adam)},
          {"adabound", core::AdaBound(0.1, 1e-3, adam)}};
}

core::Schedule MakeDecay(const OptimizerOptions& options) {
  std::vector<double> rates = {options.learning_rate};
  while (rates.size() <= options.rate_boundaries.size()) rates.push_back(rates.back() / 10);
  if (rates.size() > 1) return core::PiecewiseConstant(options.rate_boundaries, rates);
  if (options.cosine_steps > 0) return core::CosineDecay(rates[0], options.cosine_steps, 0.01);
  if (options.decay_steps > 0) return core::InverseSqrtDecay(rates[0], options.decay_steps);
  return rates[0];
}

}  // namespace

const std::vector<std::string>& OptimizerNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const auto& [name, rule] : AllRules({})) names.push_back(name);
    return names;
  }();
  return kNames;
}

core::Schedule MakeSchedule(const OptimizerOptions& options) {
  return WarmUp(options.warmup_steps, MakeDecay(options));
}

std::unique_ptr<core::Optimizer> MakeOptimizer(const OptimizerOptions& options,
                                               core::VariableStore& store) {
  const core::Schedule schedule = MakeSchedule(options);
  for (const auto& [name, rule] : AllRules(options)) {
    if (name != options.name) continue;
    if (options.accumulate_steps == 1)
      return std::make_unique<core::Optimizer>(store, rule, schedule);
    return std::make_unique<core::AccumulatingOptimizer>(store, rule, schedule,
                                                         options.accumulate_steps);
  }
  Fail("unknown optimizer \"{}\"", options.name);
}

}  // namespace kifumill::train
