#pragma once

#include "go/evaluator.h"
#include "preprocessing/example.h"
#include "store/run_directory.h"

// What a run's files tell of it. A run of Minigo's, or of a release before manifests, has no more.

namespace kifumill::store {

struct RecordForm {
  preprocessing::ExampleShape shape;
  go::Layout layout = go::Layout::kNhwc;
  std::optional<float> komi = {};  // A run's only one, if its planes do not show the komi.
  std::string rules = {};          // By their name. Empty takes any.
};

// The form that most of a few of these record files have, so that one stray file cannot decide it.
// Empty if none of them can be read.
std::optional<RecordForm> CommonForm(std::vector<Path> files, FileSystem& fs);

struct RunSurvey {
  go::InputFormat input;
  go::Layout layout = go::Layout::kNhwc;
  Path shown_by;  // The file or folder from which the board and the planes were read.
  // The run has no model, and only imported games, of which none has been removed. They can yet be
  // given other planes, though their chunks must then be made again.
  bool only_imports = false;
  std::optional<float> komi = {};
};

// The komi of most of the run's newest games, if they state one.
std::optional<float> KomiOfGames(const RunDirectory& run);

// By its newest model, or else its chunks, or else its games. Empty for a run with none of these.
std::optional<RunSurvey> SurveyRun(const RunDirectory& run);

}  // namespace kifumill::store
