#pragma once

#include "go/evaluator.h"
#include "preprocessing/example.h"
#include "store/run_directory.h"

// What a run's files tell of it. A run of Minigo's, or of a release before manifests, has no more.

namespace kifumill::store {

struct RecordForm {
  preprocessing::ExampleShape shape;
  go::Layout layout = go::Layout::kNhwc;
};

// The form that most of a few of these record files have, so that one stray file cannot decide it.
// Empty if none of them can be read.
std::optional<RecordForm> CommonForm(std::vector<Path> files, FileSystem& fs);

struct Holdings {
  go::InputFormat input;
  go::Layout layout = go::Layout::kNhwc;
  Path witness;  // The file or folder that shows it.
  // The run has only imported games, which no gather has seen. They can yet be given other planes.
  bool only_imports = false;
  std::optional<float> komi = {};
};

// By its newest model, or else its chunks, or else its games. Empty for a run with none of these.
std::optional<Holdings> SurveyRun(const RunDirectory& run);

}  // namespace kifumill::store
