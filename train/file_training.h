#pragma once

#include "preprocessing/record_files.h"
#include "train/step_log.h"

namespace kifumill::train {

struct FileTrainingOptions {
  LearnerOptions learner = {};
  std::vector<Path> files;
  std::optional<preprocessing::Compression> compression = {};
  // For planes that do not show the komi: games at another teach no value. Unless it is given, it
  // is that of most of the files' first examples.
  std::optional<float> komi = {};
  bool shuffle = true;
  int64_t steps = 0;  // 0 takes one pass over the files.
  Path save;          // The prefix of the checkpoint to write. Events go beside it.
  int64_t steps_per_checkpoint = 1000;
};

// Trains on the files, and saves the checkpoint now and then, at the end and when stopped. Damaged
// files are named in the log and skipped; it throws if none is usable.
Summary TrainOnFiles(Learner& learner, const FileTrainingOptions& options,
                     const std::stop_token& stop = {});

}  // namespace kifumill::train
