#pragma once

#include <deque>

#include <set>
#include "store/chunks.h"
#include "train/batch.h"

namespace kifumill::train {

struct WindowOptions {
  int64_t min_examples = 20'000;
  int64_t max_examples = 500'000;
  double least_share = 0;  // Of all the run's examples.
  // For several processes that train together: each holds only its own examples of every chunk.
  int shard = 0;
  int shards = 1;
  bool keeps_all_keys = false;  // See Sample::KeepOtherKeys.
};

// How many of the newest examples to train on when a run has made `total`. Early games soon go
// stale and later ones hardly do, so the window grows with the run, but more slowly. The curve is
// KataGo's (Wu, 2019), and the least share is a floor under it.
int64_t WindowSize(const WindowOptions& options, int64_t total);

// The newest examples of a run, in memory: about 950 bytes each on 9x9.
class Window {
 public:
  // Samples of one board. Each holds tickets by its weight, and a draw picks a ticket.
  struct Lot {
    std::vector<Sample> samples;
    std::vector<int64_t> ticket_ends;  // Those of each sample and all before it.

    void Add(Sample sample);
    int64_t tickets() const { return ticket_ends.empty() ? 0 : ticket_ends.back(); }
  };
  // One chunk, or a stretch of a large one.
  struct Block {
    std::map<int, Lot> lots;  // By board.
    store::Chunk chunk;
    int64_t in_chunk = 0;
    int64_t covered = 0;                  // The samples, and those of the other shards.
    std::set<std::string> commands = {};  // See CommandBehind.
  };

  explicit Window(const net::Architecture& architecture, const WindowOptions& options = {})
      : architecture_(architecture), options_(options) {}

  // Up to `limit` examples, from number `first` on. Throws, naming the file, if it is damaged or
  // those examples do not fit the network.
  Block Read(const store::Chunk& chunk, int64_t first, int64_t limit,
             FileSystem& fs = LocalFileSystem()) const;
  void Append(Block block);
  // Drops the oldest blocks for as long as `size` examples remain, over all shards.
  void Trim(int64_t size);

  int64_t size() const { return size_; }
  const std::deque<Block>& blocks() const { return blocks_; }
  bool has_several_boards() const { return tickets_.size() > 1; }
  // By their weights, with replacement, but all of one board.
  std::vector<const Sample*> Pick(int count, Random& random) const;
  Batch Draw(int batch_size, bool random_symmetry, Random& random) const;

 private:
  int DrawBoard(Random& random) const;

  net::Architecture architecture_;
  WindowOptions options_;
  std::deque<Block> blocks_;
  int64_t covered_ = 0;
  int64_t size_ = 0;
  std::map<int, int64_t> tickets_;  // By board, of those that have samples.
};

}  // namespace kifumill::train
