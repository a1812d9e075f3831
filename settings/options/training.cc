#include "settings/options/training.h"

#include "base/text.h"
#include "settings/options/network.h"
#include "settings/options/process.h"

namespace kifumill::settings {
namespace {

std::vector<int64_t> RateBoundariesFrom(const Settings& settings) {
  std::vector<int64_t> steps;
  for (const std::string_view word : Split(settings.lr_boundaries, ", ")) {
    const int64_t step = ParseNumber<int64_t>(word).value_or(0);
    if (step <= (steps.empty() ? 0 : steps.back())) {
      throw UsageError(
          fmt::format("--lr_boundaries must be rising steps, not \"{}\"", settings.lr_boundaries));
    }
    steps.push_back(step);
  }
  if (!steps.empty() && settings.cosine_steps > 0) {
    throw UsageError(
        "--lr_boundaries and --cosine_steps exclude each other; set one to nothing or 0");
  }
  return steps;
}

std::optional<std::string> StoredValue(const Invocation& invocation, const std::string& name) {
  const auto found = invocation.stored.find(name);
  return found == invocation.stored.end() ? std::nullopt : std::optional(found->second);
}

// The recipe's or the run's own decay just lies idle under an optimizer that has none.
void CheckWeightDecay(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.weight_decay == 0 || settings.optimizer == "adamw" || settings.optimizer == "lamb" ||
      settings.optimizer == "muon") {
    return;
  }
  const std::string value = settings.Text("weight_decay");
  if (value == FindSetting("weight_decay")->ValueIn("fast") ||
      value == StoredValue(invocation, "weight_decay")) {
    return;
  }
  throw UsageError(
      "--weight_decay needs --optimizer=adamw, lamb or muon; others have --l2_strength");
}

train::LearnerOptions LearnerFrom(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  CheckWeightDecay(invocation);
  return {.optimizer = {.name = settings.optimizer,
                        .learning_rate = settings.learning_rate,
                        .momentum = settings.momentum,
                        .weight_decay = settings.weight_decay,
                        .clip_norm = settings.clip_norm,
                        .accumulate_steps = settings.accumulate_steps,
                        .warmup_steps = settings.warmup_steps,
                        .rate_boundaries = RateBoundariesFrom(settings),
                        .cosine_steps = settings.cosine_steps,
                        .decay_steps = settings.decay_steps},
          .loss = {.value = settings.value_cost_weight,
                   .l2 = settings.l2_strength,
                   .gamma_penalty = settings.gamma_penalty,
                   .graph_regularizer = settings.graph_regularizer,
                   .ownership = settings.ownership_cost_weight},
          .average_steps = settings.average_steps,
          .batch_size = settings.batch_size,
          .random_rotation = settings.random_rotation,
          .precision = settings.precision == "fp32"   ? train::Precision::kFp32
                       : settings.precision == "bf16" ? train::Precision::kBf16
                                                      : train::Precision::kAuto,
          .path = core::ParseKernelPath(settings.kernel),
          .partitions = settings.Has("partitions") ? settings.partitions
                                                   : core::PartitionerFromEnvironment(1).count,
          .threads = ThreadsFrom(settings),
          .seed = SeedFrom(settings)};
}

}  // namespace

train::TrainerOptions TrainerFrom(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const auto former_ratio =
      ParseNumber<double>(StoredValue(invocation, "train_ratio").value_or(""));
  train::TrainerOptions options = {
      .learner = LearnerFrom(invocation),
      .architecture = ArchitectureFrom(settings),
      .komi = static_cast<float>(settings.komi),
      .checkpoint = settings.checkpoint.empty() ? Path() : CheckpointAt(settings.checkpoint),
      .supply = {.window = {.min_examples = settings.min_window, .max_examples = settings.window},
                 .train_ratio = settings.train_ratio,
                 .former_train_ratio = former_ratio.value_or(0)},
      .steps_per_model = settings.steps_per_model,
      .model_spacing = settings.model_spacing,
      .growth = {.max_blocks = settings.grow_to, .first_step = settings.grow_steps},
      .keep_checkpoints = settings.keep_checkpoints,
      .max_loss_ratio = settings.max_loss_ratio};
  options.first_model = invocation.facts.first_model;
  CheckAvailable(options.learner);
  return options;
}

}  // namespace kifumill::settings
