#include "cli/options/training.h"

#include "base/text.h"
#include "cli/options/network.h"
#include "cli/options/process.h"

namespace kifumill::cli {
namespace {

std::vector<int64_t> RateBoundariesFromFlags() {
  std::vector<int64_t> steps;
  for (const std::string_view word : Split(FLAGS_lr_boundaries, ", ")) {
    const int64_t step = ParseNumber<int64_t>(word).value_or(0);
    if (step <= (steps.empty() ? 0 : steps.back())) {
      throw UsageError(
          fmt::format("--lr_boundaries must be rising steps, not \"{}\"", FLAGS_lr_boundaries));
    }
    steps.push_back(step);
  }
  if (!steps.empty() && FLAGS_cosine_steps > 0) {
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
  if (FLAGS_weight_decay == 0 || FLAGS_optimizer == "adamw" || FLAGS_optimizer == "lamb" ||
      FLAGS_optimizer == "muon") {
    return;
  }
  const std::string value = FlagValue("weight_decay");
  if (value == FindSetting("weight_decay")->ValueIn("fast") ||
      value == StoredValue(invocation, "weight_decay")) {
    return;
  }
  throw UsageError(
      "--weight_decay needs --optimizer=adamw, lamb or muon; others have --l2_strength");
}

train::LearnerOptions LearnerFromFlags(const Invocation& invocation) {
  CheckWeightDecay(invocation);
  return {.optimizer = {.name = FLAGS_optimizer,
                        .learning_rate = FLAGS_learning_rate,
                        .momentum = FLAGS_momentum,
                        .weight_decay = FLAGS_weight_decay,
                        .clip_norm = FLAGS_clip_norm,
                        .accumulate_steps = FLAGS_accumulate_steps,
                        .warmup_steps = FLAGS_warmup_steps,
                        .rate_boundaries = RateBoundariesFromFlags(),
                        .cosine_steps = FLAGS_cosine_steps,
                        .decay_steps = FLAGS_decay_steps},
          .loss = {.value = FLAGS_value_cost_weight,
                   .l2 = FLAGS_l2_strength,
                   .gamma_penalty = FLAGS_gamma_penalty,
                   .graph_regularizer = FLAGS_graph_regularizer,
                   .ownership = FLAGS_ownership_cost_weight},
          .average_steps = FLAGS_average_steps,
          .batch_size = FLAGS_batch_size,
          .random_rotation = FLAGS_random_rotation,
          .precision = FLAGS_precision == "fp32"   ? train::Precision::kFp32
                       : FLAGS_precision == "bf16" ? train::Precision::kBf16
                                                   : train::Precision::kAuto,
          .path = core::ParseKernelPath(FLAGS_kernel),
          .partitions = invocation.Has("partitions") ? FLAGS_partitions
                                                     : core::PartitionerFromEnvironment(1).count,
          .threads = ThreadsFromFlags(),
          .seed = SeedFromFlags()};
}

}  // namespace

train::TrainerOptions TrainerFromFlags(const Invocation& invocation) {
  if (!FLAGS_checkpoint.empty() && !FLAGS_from_model.empty()) {
    throw UsageError("--checkpoint and --from_model exclude each other");
  }
  const auto former_ratio =
      ParseNumber<double>(StoredValue(invocation, "train_ratio").value_or(""));
  train::TrainerOptions options = {
      .learner = LearnerFromFlags(invocation),
      .architecture = ArchitectureFromFlags(),
      .komi = static_cast<float>(FLAGS_komi),
      .checkpoint = FLAGS_checkpoint.empty() ? Path() : CheckpointAt(FLAGS_checkpoint),
      .supply = {.window = {.min_examples = FLAGS_min_window, .max_examples = FLAGS_window},
                 .train_ratio = FLAGS_train_ratio,
                 .former_train_ratio = former_ratio.value_or(0)},
      .steps_per_model = FLAGS_steps_per_model,
      .model_spacing = FLAGS_model_spacing,
      .growth = {.max_blocks = FLAGS_grow_to, .first_step = FLAGS_grow_steps},
      .keep_checkpoints = FLAGS_keep_checkpoints,
      .max_loss_ratio = FLAGS_max_loss_ratio};
  CheckAvailable(options.learner);
  return options;
}

}  // namespace kifumill::cli
