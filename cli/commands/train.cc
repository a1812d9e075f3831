#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/model_flags.h"
#include "cli/record_flags.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "cli/train_flags.h"
#include "preprocessing/record_reader.h"
#include "train/file_training.h"

DEFINE_int64(steps, 0, "Steps to take. 0 is one pass over files, and no limit in a run.");
DEFINE_string(save, "", "With files, the prefix of the checkpoint to write.");
DEFINE_bool(shuffle, true, "With files, shuffle their examples.");

namespace kifumill::cli {
namespace {

// A new network fits the first usable file, unless flags say otherwise.
net::Architecture ArchitectureFor(const std::vector<Path>& files, const Invocation& invocation) {
  net::Architecture architecture = ArchitectureFromFlags();
  for (const Path& file : files) {
    preprocessing::Example example;
    try {
      if (!preprocessing::RecordReader(file, CompressionFromFlags()).NextExample(example)) continue;
    } catch (const Error&) {
      continue;  // Training names it.
    }
    const auto features = go::FeatureSetWithPlanes(example.shape().planes);
    if (!invocation.Has("board_size")) architecture.input.board_size = example.shape().board_size;
    if (!invocation.Has("input_features") && features) architecture.input.features = *features;
    break;
  }
  return architecture;
}

train::Summary TrainOnNamedFiles(const Invocation& invocation, const std::stop_token& stop) {
  if (Path(FLAGS_save).filename().empty())
    throw UsageError("training on files needs --save=PREFIX, such as --save=out/net");
  const train::TrainerOptions trainer = TrainerFromFlags(invocation);
  const train::FileTrainingOptions options = {
      .learner = trainer.learner,
      .files = preprocessing::FindRecordFiles(invocation.arguments),
      .compression = CompressionFromFlags(),
      .shuffle = FLAGS_shuffle,
      .steps = FLAGS_steps,
      .save = FLAGS_save,
      .steps_per_checkpoint = trainer.steps_per_model};
  std::optional<train::Learner> learner;
  if (trainer.checkpoint.empty()) {
    learner.emplace(ArchitectureFor(options.files, invocation), trainer.learner);
  } else {
    learner.emplace(core::Checkpoint(trainer.checkpoint), trainer.architecture, trainer.learner);
    CheckNetworkFlags(invocation, learner->architecture());
  }
  LOG(INFO) << "Training " << Describe(learner->architecture()) << " on " << learner->kernel();
  return TrainOnFiles(*learner, options, stop);
}

train::Summary TrainOnRun(const Invocation& invocation, const std::stop_token& stop) {
  if (!FLAGS_save.empty())
    throw UsageError("--save goes with files to train on; a run saves to its checkpoints/");
  const train::TrainerOptions options = TrainerFromFlags(invocation);
  train::Trainer trainer(options);
  CheckNetworkFlags(invocation, trainer.architecture(), options.growth.max_blocks);
  SaveSettings(invocation, RunDirectoryFromFlags());
  return trainer.Follow(FLAGS_steps, stop);
}

int RunTrain(const Invocation& invocation) {
  const StopOnSignal signals;
  const train::Summary summary =
      (invocation.arguments.empty() ? TrainOnRun : TrainOnNamedFiles)(invocation, signals.token());
  PrintSummary(
      {{"steps", summary.steps},
       {"examples", summary.examples},
       {"loss", summary.last.total},
       {"policy_loss", summary.last.policy},
       {"value_loss", summary.last.value},
       {"skipped", summary.skipped_files},
       {"seconds", summary.seconds}},
      fmt::format(
          "{} steps on {} examples in {}; the last loss was {:.4f} (policy {:.4f}, value {:.4f})",
          summary.steps, summary.examples, FormatDuration(summary.seconds), summary.last.total,
          summary.last.policy, summary.last.value));
  return BatchStatus(summary.examples, summary.skipped_files);
}

const Registration kTrainCommand({
    .name = "train",
    .summary = "Train on a run's chunks and publish its models, or train on files.",
    .arguments = "[FILE_OR_DIR...]",
    .example =
        "kifumill train --base_dir=run\n  kifumill train --save=out/net --steps=2000 records/",
    .flags = Join(
        {{{"base_dir"},
          {"steps", 0},
          {"save"},
          {"shuffle"},
          {.name = "train_ratio",
           .min = 0,
           .max = 1e6,
           .help =
               "In a run, training samples for each new example; 0 never waits for self-play."}},
         TrainerFlags(),
         {{.name = "precision", .choices = {"auto", "fp32", "bf16"}},
          KernelFlag(),
          CompressionFlag(),
          ThreadsFlag(),
          {"seed"},
          {"strict"},
          {"json"}}}),
    .run = RunTrain,
});

}  // namespace
}  // namespace kifumill::cli
