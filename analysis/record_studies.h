#pragma once

#include "analysis/options.h"
#include "analysis/study.h"
#include "preprocessing/record_reader.h"

namespace kifumill::analysis {

// The position that an example shows, with as much of its past as the planes hold. Throws if it is
// no legal one.
go::Position PositionOf(const preprocessing::Example& example, go::Layout layout, float komi,
                        const go::Rules& rules = {});

// The examples of a record file, joined into games wherever one follows from the last by a move.
class RecordStudies {
 public:
  // `options` must outlive it.
  RecordStudies(const Path& file, const Options& options);

  // Empty at the end. Throws for an example that cannot be used, and is then at its end.
  std::optional<Study> Next();

 private:
  std::optional<go::Position> ReadOn(Turn& last);

  const Options& options_;
  preprocessing::RecordReader reader_;
  std::optional<preprocessing::Example> next_;
  std::optional<Error> fault_;  // Met while reading ahead.
};

}  // namespace kifumill::analysis
