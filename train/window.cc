#include "train/window.h"

#include <cmath>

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
  preprocessing::RecordReader reader(chunk);
  Block block;
  for (preprocessing::Example example; reader.NextExample(example);) {
    try {
      block.emplace_back(example, architecture_);
    } catch (const Error& error) {
      throw reader.ErrorInLastRecord(error.cause());
    }
  }
  block.shrink_to_fit();
  return block;
}

void Window::Append(Block block) {
  size_ += std::ssize(block);
  blocks_.push_back(std::move(block));
}

void Window::Trim(int64_t size) {
  while (!blocks_.empty() && size_ - std::ssize(blocks_.front()) >= size) {
    size_ -= std::ssize(blocks_.front());
    blocks_.pop_front();
  }
}

Batch Window::Draw(int batch_size, bool random_symmetry, Random& random) const {
  std::vector<int64_t> picks(batch_size);
  for (int64_t& pick : picks) pick = static_cast<int64_t>(random.Below(size_));
  std::ranges::sort(picks);

  Batch batch(architecture_, batch_size);
  auto block = blocks_.begin();
  int64_t block_start = 0;
  for (int64_t row = 0; row < batch_size; ++row) {
    while (picks[row] >= block_start + std::ssize(*block)) block_start += std::ssize(*block++);
    const auto symmetry =
        static_cast<go::Symmetry>(random_symmetry ? random.Below(go::kNumSymmetries) : 0);
    batch.Set(row, (*block)[picks[row] - block_start], symmetry);
  }
  return batch;
}

}  // namespace kifumill::train
