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
  std::deque<Sample> samples;
  for (preprocessing::Example example; reader.NextExample(example);) {
    if (block.in_chunk++ % shards_ != shard_) continue;
    if (std::ssize(samples) > (limit - 1) / shards_) samples.pop_front();
    try {
      samples.emplace_back(example, architecture_);
    } catch (const Error& error) {
      throw reader.ErrorInLastRecord(error.cause());
    }
  }
  for (Sample& sample : samples) block.samples[sample.board_size].push_back(std::move(sample));
  block.covered = std::min(block.in_chunk, limit);
  return block;
}

void Window::Append(Block block) {
  for (const auto& [board, samples] : block.samples) sizes_[board] += std::ssize(samples);
  covered_ += block.covered;
  blocks_.push_back(std::move(block));
}

void Window::Trim(int64_t size) {
  while (!blocks_.empty() && covered_ - blocks_.front().covered >= size) {
    covered_ -= blocks_.front().covered;
    for (const auto& [board, samples] : blocks_.front().samples) {
      sizes_[board] -= std::ssize(samples);
      if (sizes_[board] == 0) sizes_.erase(board);
    }
    blocks_.pop_front();
  }
}

int64_t Window::size() const {
  int64_t total = 0;
  for (const auto& [board, samples] : sizes_) total += samples;
  return total;
}

int Window::DrawBoard(Random& random) const {
  auto place = static_cast<int64_t>(has_several_boards() ? random.Below(size()) : 0);
  return std::ranges::find_if(sizes_,
                              [&](const auto& board) { return (place -= board.second) < 0; })
      ->first;
}

std::vector<const Sample*> Window::Pick(int count, Random& random) const {
  const int board = DrawBoard(random);
  std::vector<int64_t> places(count);
  for (int64_t& place : places) place = static_cast<int64_t>(random.Below(sizes_.at(board)));
  std::ranges::sort(places);
  std::vector<const Sample*> picks;
  auto place = places.begin();
  int64_t block_start = 0;
  for (const Block& block : blocks_) {
    if (!block.samples.contains(board)) continue;
    const std::vector<Sample>& samples = block.samples.at(board);
    for (; place != places.end() && *place < block_start + std::ssize(samples); ++place) {
      picks.push_back(&samples[*place - block_start]);
    }
    block_start += std::ssize(samples);
  }
  return picks;
}

Batch Window::Draw(int batch_size, bool random_symmetry, Random& random) const {
  return {architecture_, Pick(batch_size, random), random_symmetry ? &random : nullptr};
}

}  // namespace kifumill::train
