#include "train/window.h"

#include <algorithm>
#include <cmath>

#include "preprocessing/example_values.h"
#include "preprocessing/record_reader.h"
#include "train/outside_sources.h"

namespace kifumill::train {

int64_t WindowSize(const WindowOptions& options, int64_t total) {
  constexpr double kExponent = 0.75;
  constexpr double kFirstSlope = 0.4;
  const auto least = static_cast<double>(options.min_examples);
  const double growth = std::pow(std::max(static_cast<double>(total) / least, 1.0), kExponent) - 1;
  const double size = std::max(least * (1 + kFirstSlope * growth / kExponent),
                               options.least_share * static_cast<double>(total));
  return std::min(options.max_examples, static_cast<int64_t>(size));
}

void Window::Lot::Add(Sample sample) {
  // The bounds keep every sample within reach, and none from crowding out the rest.
  constexpr float kUsualTickets = 64;
  const float share = std::clamp(sample.weight, 1 / kUsualTickets, 100.0F);
  ticket_ends.push_back(tickets() + std::lround(share * kUsualTickets));
  samples.push_back(std::move(sample));
}

Window::Block Window::Read(const store::Chunk& chunk, int64_t first, int64_t limit,
                           FileSystem& fs) const {
  preprocessing::RecordReader reader(chunk.path, fs);
  Block block = {.chunk = chunk};
  preprocessing::Example example;
  for (; const auto record = reader.Next(); ++block.in_chunk) {
    if (block.in_chunk < first || block.covered >= limit) continue;
    ++block.covered;
    try {
      // Every shard checks every example, or they would disagree on which chunks to skip.
      const preprocessing::ExampleView view(*record);
      CheckValues(view);
      if (const auto command = CommandBehind(view)) block.commands.insert(std::string(*command));
      if (block.in_chunk % options_.shards != options_.shard) {
        preprocessing::OwnKeysOf(*record);
        continue;
      }
      view.CopyTo(example);
      Sample sample(example, architecture_);
      if (options_.keeps_all_keys) sample.KeepOtherKeys(example, *record);
      block.lots[sample.board_size].Add(std::move(sample));
    } catch (const Error& error) {
      throw reader.ErrorInLastRecord(error.cause());
    }
  }
  return block;
}

void Window::Append(Block block) {
  for (const auto& [board, lot] : block.lots) {
    size_ += std::ssize(lot.samples);
    tickets_[board] += lot.tickets();
  }
  covered_ += block.covered;
  blocks_.push_back(std::move(block));
}

void Window::Trim(int64_t size) {
  while (!blocks_.empty() && covered_ - blocks_.front().covered >= size) {
    covered_ -= blocks_.front().covered;
    for (const auto& [board, lot] : blocks_.front().lots) {
      size_ -= std::ssize(lot.samples);
      tickets_[board] -= lot.tickets();
      if (tickets_[board] == 0) tickets_.erase(board);
    }
    blocks_.pop_front();
  }
}

int Window::DrawBoard(Random& random) const {
  int64_t total = 0;
  for (const auto& [board, tickets] : tickets_) total += tickets;
  auto drawn = static_cast<int64_t>(has_several_boards() ? random.Below(total) : 0);
  return std::ranges::find_if(tickets_,
                              [&](const auto& board) { return (drawn -= board.second) < 0; })
      ->first;
}

std::vector<const Sample*> Window::Pick(int count, Random& random) const {
  const int board = DrawBoard(random);
  std::vector<int64_t> drawn(count);
  for (int64_t& ticket : drawn) ticket = static_cast<int64_t>(random.Below(tickets_.at(board)));
  std::ranges::sort(drawn);
  std::vector<const Sample*> picks;
  auto ticket = drawn.begin();
  int64_t first = 0;
  for (const Block& block : blocks_) {
    if (!block.lots.contains(board)) continue;
    const Lot& lot = block.lots.at(board);
    for (; ticket != drawn.end() && *ticket < first + lot.tickets(); ++ticket) {
      const auto holder = std::ranges::upper_bound(lot.ticket_ends, *ticket - first);
      picks.push_back(&lot.samples[holder - lot.ticket_ends.begin()]);
    }
    first += lot.tickets();
  }
  return picks;
}

Batch Window::Draw(int batch_size, bool random_symmetry, Random& random) const {
  return {architecture_, Pick(batch_size, random), random_symmetry ? &random : nullptr};
}

}  // namespace kifumill::train
