#include "train/file_training.h"

#include <glog/logging.h>

#include "base/files.h"
#include "preprocessing/dataset.h"

namespace kifumill::train {

Summary TrainOnFiles(Learner& learner, const FileTrainingOptions& options,
                     const std::stop_token& stop) {
  const Stopwatch clock;
  const net::Architecture& architecture = learner.architecture();
  StepLog log(FolderOf(options.save) / "tensorboard");
  const auto skip = [&](const Error& error) {
    LOG(WARNING) << "Skipping " << error.what();
    ++log.summary().skipped_files;
  };
  // A file that holds one game is all alike, so many must mix.
  constexpr size_t kShuffleBytes = 512 << 20;
  const preprocessing::StreamOptions stream = {
      .shuffle = options.shuffle,
      .shuffle_bytes = kShuffleBytes,
      .repeat = options.steps > 0,
      .seed = Random(options.learner.seed, learner.global_step()).Next(),
      .compression = options.compression,
      .on_damaged_file = skip};
  const preprocessing::ExampleShape shape = {architecture.input.board_size,
                                             NumPlanes(architecture.input.features)};
  preprocessing::Dataset dataset(options.files,
                                 {stream, static_cast<size_t>(options.learner.batch_size),
                                  options.learner.random_rotation, architecture.layout, shape});

  const auto save = [&] {
    learner.CheckVariables();
    learner.network().Save(options.save);
  };
  const int64_t& steps = log.summary().steps;
  std::vector<preprocessing::Example> examples;
  while ((options.steps == 0 || steps < options.steps) && !stop.stop_requested() &&
         dataset.NextBatch(examples)) {
    if (steps > 0 && steps % options.steps_per_checkpoint == 0) save();
    log.Step(learner, Batch(architecture, examples),
             options.steps > 0 ? std::optional(static_cast<double>(steps) / options.steps)
                               : std::nullopt);
  }
  if (steps == 0)
    Fail("{}",
         stop.stop_requested() ? "stopped before the first step" : "no file has a usable example");
  log.summary().seconds = clock.seconds();
  save();
  return log.summary();
}

}  // namespace kifumill::train
