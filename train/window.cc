#include "train/window.h"

#include <cmath>

#include "preprocessing/evaluate_file.h"
#include "preprocessing/record_reader.h"

namespace kifumill::train {

int64_t WindowSize(const WindowOptions& options, int64_t total) {
  constexpr double kExponent = 0.75;
  constexpr double kFirstSlope = 0.4;
  const auto least = static_cast<double>(options.min_examples);
  const double growth = std::pow(std::max(static_cast<double>(total) / least, 1.0), kExponent) - 1;
  return std::min(options.max_examples,
                  static_cast<int64_t>(least * (1 + kFirstSlope * growth / kExponent)));
}

Window::Block Window::Read(const Path& chunk) const {
  const size_t points = architecture_.input.points();
  preprocessing::RecordReader reader(chunk);
  Block block;
  for (preprocessing::Example example; reader.NextExample(example); ++block.size) {
    block.planes.resize(block.planes.size() + points);
    try {
      PackExample(example, architecture_.input, architecture_.layout,
                  std::span(block.planes).last(points));
    } catch (const Error& error) {
      throw reader.ErrorInLastRecord(error.cause());
    }
    block.targets.insert(block.targets.end(), example.pi.begin(), example.pi.end());
    block.targets.push_back(example.outcome);
  }
  block.planes.shrink_to_fit();
  block.targets.shrink_to_fit();
  return block;
}

void Window::Append(Block block) {
  size_ += block.size;
  blocks_.push_back(std::move(block));
}

void Window::Trim(int64_t size) {
  while (!blocks_.empty() && size_ - blocks_.front().size >= size) {
    size_ -= blocks_.front().size;
    blocks_.pop_front();
  }
}

Batch Window::Sample(int batch_size, bool random_symmetry, Random& random) const {
  const go::InputFormat input = architecture_.input;
  const go::Geometry& geometry = go::Geometry::Of(input.board_size);
  std::vector<int64_t> picks(batch_size);
  for (int64_t& pick : picks) pick = static_cast<int64_t>(random.Below(size_));
  std::ranges::sort(picks);

  Batch batch(architecture_, batch_size);
  float* x = batch.planes.mutable_data();
  std::vector<go::PlaneBits> planes(input.points());
  auto block = blocks_.begin();
  int64_t block_start = 0;
  for (int64_t i = 0; i < batch_size; ++i) {
    while (picks[i] >= block_start + block->size) block_start += (block++)->size;
    const int64_t index = picks[i] - block_start;
    const float* targets = &block->targets[index * (input.moves() + 1)];
    float* policy = batch.policies.mutable_data() + i * input.moves();
    const std::span images =
        geometry.images(random_symmetry ? static_cast<int>(random.Below(go::kNumSymmetries)) : 0);
    for (go::Move move = 0; move < input.moves(); ++move) policy[images[move]] = targets[move];
    for (go::Point p = 0; p < input.points(); ++p)
      planes[images[p]] = block->planes[index * input.points() + p];
    x = std::ranges::copy(UnpackPlanes(planes, NumPlanes(input.features), architecture_.layout), x)
            .out;
    batch.outcomes.mutable_data()[i] = targets[input.moves()];
  }
  return batch;
}

}  // namespace kifumill::train
