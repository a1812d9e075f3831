#include "train/chunk_follower.h"

#include <glog/logging.h>

#include "store/chunks.h"

namespace kifumill::train {
namespace {

constexpr const char* kCountedChunksName = "kifumill/counted_chunks";
constexpr const char* kExamplesSeenName = "kifumill/examples_seen";
// One bad chunk is an accident, but so many without a good one are not for this network.
constexpr int64_t kMaxSkippedInARow = 10;

int64_t IdOf(std::string_view name) { return static_cast<int64_t>(Fingerprint(name)); }

}  // namespace

ChunkFollower::ChunkFollower(store::RunDirectory run, const net::Architecture& architecture,
                             const WindowOptions& options)
    : run_(std::move(run)),
      options_(options),
      window_(architecture, options.shard, options.shards) {}

void ChunkFollower::Refresh() {
  const std::vector<store::Chunk> chunks =
      ListChunks(run_, [&](std::string_view name) { return !handled_.contains(IdOf(name)); });
  const std::map<Path, std::string> told = std::exchange(unreadable_, {});
  std::vector<Window::Block> blocks;
  int64_t read = 0;
  for (auto chunk = chunks.rbegin(); chunk != chunks.rend(); ++chunk) {
    const int64_t id = IdOf(chunk->path.filename().native());
    const bool is_new = !counted_.contains(id);
    try {
      if (read < (is_new ? options_.max_examples : WindowSize(options_, examples_seen_))) {
        blocks.push_back(window_.Read(chunk->path, options_.max_examples, run_.fs()));
        read += blocks.back().in_chunk;
        if (is_new) examples_seen_ += blocks.back().in_chunk;
      }
    } catch (const Error& error) {
      LOG_IF(WARNING, !told.contains(chunk->path)) << "Skipping " << error.what();
      if (error.kind() == ErrorKind::kIo) {
        unreadable_[chunk->path] = error.what();
        continue;
      }
      ++skipped_;
      ++skipped_in_a_row_;
      last_damage_ = error;
    }
    counted_.insert(id);
    handled_.insert(id);
  }
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    window_.Append(std::move(*block));
  }
  window_.Trim(WindowSize(options_, examples_seen_));

  if (read > 0) skipped_in_a_row_ = 0;
}

std::optional<Error> ChunkFollower::starvation() const {
  const bool has_none = window_.size() == 0 && unreadable_.empty();
  return has_none || skipped_in_a_row_ >= kMaxSkippedInARow ? last_damage_ : std::nullopt;
}

std::vector<core::Variable> ChunkFollower::State() const {
  std::vector counted(counted_.begin(), counted_.end());
  std::ranges::sort(counted);
  return {{kCountedChunksName, core::Tensor::Vector(counted)},
          {kExamplesSeenName, core::Tensor::Scalar(examples_seen_)}};
}

void ChunkFollower::Restore(const core::Checkpoint& checkpoint) {
  const std::vector<int64_t> counted = checkpoint.Read(kCountedChunksName).Integers();
  counted_ = {counted.begin(), counted.end()};
  examples_seen_ = checkpoint.Read(kExamplesSeenName).scalar<int64_t>();
}

}  // namespace kifumill::train
