#pragma once

#include "go/features.h"
#include "preprocessing/record_stream.h"

namespace kifumill::preprocessing {

struct DatasetOptions {
  StreamOptions stream = {};
  size_t batch_size = 1;
  // Turns or mirrors each example by one of the 8 symmetries. The order of examples is the same
  // with it as without.
  bool random_symmetry = false;
  go::Layout layout = go::Layout::kNhwc;  // Of the records. Examples keep it.
  // What every example must have. Empty takes that of the first one read.
  std::optional<ExampleShape> shape = {};
};

// Batches of parsed examples from many files, reproducible by seed. A record that is no example, or
// has another shape or layout, counts as damage to its file.
class Dataset {
 public:
  Dataset(std::vector<Path> files, const DatasetOptions& options);
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;

  // Replaces `batch`, reusing its memory. Only the last batch may be short. False at the end.
  bool NextBatch(std::vector<Example>& batch);

 private:
  void Check(std::string_view record);

  DatasetOptions options_;
  Random random_;
  ExampleCodec codec_;
  Example checked_;
  RecordStream records_;
};

}  // namespace kifumill::preprocessing
