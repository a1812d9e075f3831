#include "train/file_training.h"

#include <glog/logging.h>

#include "base/files.h"
#include "preprocessing/board_batches.h"
#include "preprocessing/example_values.h"
#include "preprocessing/record_stream.h"

namespace kifumill::train {

Summary TrainOnFiles(Learner& learner, const FileTrainingOptions& options,
                     const std::stop_token& stop) {
  const Stopwatch clock;
  const net::Architecture& architecture = learner.architecture();
  StepLog log(FolderOf(options.save) / "tensorboard", LocalFileSystem());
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
  preprocessing::ExampleCodec codec;
  const auto sample_of = [&](std::string_view record) {
    return Sample(codec.Parse(record), architecture);
  };
  preprocessing::RecordStream records(options.files, stream, [&](std::string_view record) {
    CheckValues(preprocessing::ExampleView(record));
    sample_of(record);
  });
  preprocessing::BoardBatches batches([&] { return records.Next(); });
  Random symmetries(stream.seed, /*stream=*/1);

  const auto save = [&] {
    learner.CheckVariables();
    learner.network().Save(options.save);
  };
  const int64_t& steps = log.summary().steps;
  while ((options.steps == 0 || steps < options.steps) && !stop.stop_requested()) {
    std::vector<Sample> samples;
    for (const std::string& record : batches.Next(options.learner.batch_size)) {
      samples.push_back(sample_of(record));
    }
    if (samples.empty()) break;
    if (steps > 0 && steps % options.steps_per_checkpoint == 0) save();
    log.Step(learner,
             Batch(architecture, samples, options.learner.random_rotation ? &symmetries : nullptr),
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
