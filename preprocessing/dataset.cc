#include "preprocessing/dataset.h"

#include <utility>

#include "preprocessing/example_planes.h"

namespace kifumill::preprocessing {

Dataset::Dataset(std::vector<Path> files, const DatasetOptions& options)
    : options_(options),
      random_(options.stream.seed, /*stream=*/1),
      records_(std::move(files), options.stream, [this](auto record) { Check(record); }) {}

bool Dataset::NextBatch(std::vector<Example>& batch) {
  const std::vector<std::string> records = records_.NextBatch(options_.batch_size);
  batch.resize(records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    codec_.Parse(records[i], batch[i]);
    if (!options_.random_symmetry) continue;
    ApplySymmetry(static_cast<go::Symmetry>(random_.Below(go::kNumSymmetries)), options_.layout,
                  batch[i]);
  }
  return !batch.empty();
}

void Dataset::Check(std::string_view record) {
  codec_.Parse(record, checked_);
  const ExampleShape shape = checked_.shape();
  if (!options_.shape) options_.shape = shape;
  if (shape != options_.shape) {
    Fail("the example is {0}x{0} with {1} planes, but {2}x{2} with {3} is needed", shape.board_size,
         shape.planes, options_.shape->board_size, options_.shape->planes);
  }
  CheckLayout(checked_, options_.layout);
}

}  // namespace kifumill::preprocessing
