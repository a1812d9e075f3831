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

Window::Block Window::Read(const Path& chunk, int64_t limit, FileSystem& fs) const {
  preprocessing::RecordReader reader(chunk, fs);
  Block block;
  for (preprocessing::Example example; reader.NextExample(example);) {
    if (block.in_chunk++ % shards_ != shard_) continue;
    if (std::ssize(block.samples) > (limit - 1) / shards_) block.samples.pop_front();
    try {
      block.samples.emplace_back(example, architecture_);
    } catch (const Error& error) {
      throw reader.ErrorInLastRecord(error.cause());
    }
  }
  block.covered = std::min(block.in_chunk, limit);
  return block;
}

void Window::Append(Block block) {
  size_ += std::ssize(block.samples);
  covered_ += block.covered;
  blocks_.push_back(std::move(block));
}

void Window::Trim(int64_t size) {
  while (!blocks_.empty() && covered_ - blocks_.front().covered >= size) {
    covered_ -= blocks_.front().covered;
    size_ -= std::ssize(blocks_.front().samples);
    blocks_.pop_front();
  }
}

std::vector<const Sample*> Window::Pick(int count, Random& random) const {
  std::vector<int64_t> places(count);
  for (int64_t& place : places) place = static_cast<int64_t>(random.Below(size_));
  std::ranges::sort(places);
  std::vector<const Sample*> picks;
  auto block = blocks_.begin();
  int64_t block_start = 0;
  for (const int64_t place : places) {
    for (; place >= block_start + std::ssize(block->samples); ++block) {
      block_start += std::ssize(block->samples);
    }
    picks.push_back(&block->samples[place - block_start]);
  }
  return picks;
}

Batch Window::Draw(int batch_size, bool random_symmetry, Random& random) const {
  return {architecture_, Pick(batch_size, random), random_symmetry ? &random : nullptr};
}

}  // namespace kifumill::train
