#include "cli/train_flags.h"

#include "base/text.h"
#include "cli/model_flags.h"

DEFINE_int32(batch_size, 256, "Examples in each step.");
DEFINE_string(optimizer, "momentum", "The update rule.");
DEFINE_double(learning_rate, 0.01, "The learning rate.");
DEFINE_double(momentum, 0.9, "The momentum, or the Adam family's beta1.");
DEFINE_int64(warmup_steps, 0, "Raise the learning rate from zero over this many steps.");
DEFINE_string(lr_boundaries, "",
              "Steps after which the learning rate falls tenfold, such as 4000,6000.");
DEFINE_int64(cosine_steps, 0,
             "Lower the learning rate along a cosine, to a hundredth at this step.");
DEFINE_int64(decay_steps, 0,
             "Without those two, lower the learning rate as 1/sqrt(step) from this step on.");
DEFINE_double(weight_decay, 0, "Decoupled weight decay, for adamw, lamb and muon.");
DEFINE_double(clip_norm, 0, "Clip gradients to this global norm; 0 does not clip.");
DEFINE_int32(accumulate_steps, 1, "Update once in this many batches, by their mean gradient.");
DEFINE_double(value_cost_weight, 1, "The weight of the value's loss.");
DEFINE_double(ownership_cost_weight, 1.5,
              "The weight of the ownership and score losses, for the pooling network.");
DEFINE_int64(average_steps, 0,
             "Models get the weights' average over about this many steps; 0 gives the last.");
DEFINE_double(l2_strength, 1e-4, "The weight of the L2 penalty on weights.");
DEFINE_double(gamma_penalty, 0,
              "The weight of the L1 penalty on batch norm scales, which thins the network.");
DEFINE_double(graph_regularizer, 0,
              "The weight of the gap between a position's outputs and a symmetric image's.");
DEFINE_bool(random_rotation, true, "Give each example a random symmetry.");
DEFINE_int32(partitions, 1,
             "Parts to shard each variable into. KIFUMILL_PARTITIONS replaces the default.");
DEFINE_double(train_ratio, 4, "Training samples for each new example.");
DEFINE_int64(min_window, 20'000, "The window's size at the start of a run.");
DEFINE_int64(steps_per_model, 200,
             "Steps between checkpoints, each of which publishes a model in a run.");
DEFINE_double(model_spacing, 0,
              "In a run, raise --steps_per_model to this fraction of all steps so far.");
DEFINE_int32(grow_to, 0, "In a run, add blocks to a pooling network until it has this many.");
DEFINE_int64(grow_steps, 4000,
             "The step at which the third block comes. Each further one waits twice as long.");
DEFINE_int32(keep_checkpoints, 5, "How many of a run's newest checkpoints to keep.");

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
  if (!steps.empty() && FLAGS_cosine_steps > 0)
    throw UsageError("--lr_boundaries and --cosine_steps exclude each other");
  return steps;
}

train::LearnerOptions LearnerFromFlags(const Invocation& invocation) {
  if (invocation.Has("weight_decay") && FLAGS_weight_decay > 0 && FLAGS_optimizer != "adamw" &&
      FLAGS_optimizer != "lamb" && FLAGS_optimizer != "muon") {
    throw UsageError(
        "--weight_decay needs --optimizer=adamw, lamb or muon; others have --l2_strength");
  }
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
          .loss = {FLAGS_value_cost_weight, FLAGS_l2_strength, FLAGS_gamma_penalty,
                   FLAGS_graph_regularizer, FLAGS_ownership_cost_weight},
          .average_steps = FLAGS_average_steps,
          .batch_size = FLAGS_batch_size,
          .random_rotation = FLAGS_random_rotation,
          .precision = FLAGS_precision == "fp32"   ? train::Precision::kFp32
                       : FLAGS_precision == "bf16" ? train::Precision::kBf16
                                                   : train::Precision::kAuto,
          .path = KernelFromFlags(),
          .partitions = invocation.Has("partitions") ? FLAGS_partitions
                                                     : core::PartitionerFromEnvironment(1).count,
          .threads = ThreadsFromFlags(),
          .seed = SeedFromFlags()};
}

}  // namespace

Flags TrainerFlags() {
  return Join({{{"checkpoint"},
                {"batch_size", 1, 65536},
                {.name = "optimizer", .choices = train::OptimizerNames()},
                {"learning_rate", 0},
                {"momentum", 0, 0.9999},
                {"warmup_steps", 0},
                {"lr_boundaries"},
                {"cosine_steps", 0},
                {"decay_steps", 0},
                {"weight_decay", 0},
                {"clip_norm", 0},
                {"accumulate_steps", 1, 65536},
                {"value_cost_weight", 0},
                {"ownership_cost_weight", 0},
                {"average_steps", 0, 1e9},
                {"l2_strength", 0},
                {"gamma_penalty", 0},
                {"graph_regularizer", 0},
                {"random_rotation"},
                {"partitions", 1, 1024},
                {"min_window", 1},
                {.name = "window", .min = 1, .help = "The most examples that the window grows to."},
                {"steps_per_model", 1, 1e9},
                {"model_spacing", 0, 1},
                {"grow_to", 0, 80},
                {"grow_steps", 1, 1e12},
                {"keep_checkpoints", 1}},
               NetworkFlags()});
}

train::TrainerOptions TrainerFromFlags(const Invocation& invocation) {
  // Whoever names a number of blocks gets just that many, whatever the command's default growth.
  const bool grows = invocation.Has("grow_to") || !invocation.Has("trunk_layers");
  return {.run = RunDirectoryFromFlags(),
          .learner = LearnerFromFlags(invocation),
          .architecture = ArchitectureFromFlags(),
          .checkpoint = FLAGS_checkpoint.empty() ? Path() : CheckpointAt(FLAGS_checkpoint),
          .window = {FLAGS_min_window, FLAGS_window},
          .train_ratio = FLAGS_train_ratio,
          .steps_per_model = FLAGS_steps_per_model,
          .model_spacing = FLAGS_model_spacing,
          .growth = {grows ? FLAGS_grow_to : 0, FLAGS_grow_steps},
          .keep_checkpoints = FLAGS_keep_checkpoints};
}

}  // namespace kifumill::cli
