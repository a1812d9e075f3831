#include "train/chunk_follower.h"

#include <glog/logging.h>

#include "store/chunks.h"

namespace kifumill::train {
namespace {

constexpr const char* kCountedChunksName = "kifumill/counted_chunks";
constexpr const char* kExamplesSeenName = "kifumill/examples_seen";

}  // namespace

ChunkFollower::ChunkFollower(Path folder, const net::Architecture& architecture,
                             const WindowOptions& options)
    : folder_(std::move(folder)), options_(options), window_(architecture) {}

void ChunkFollower::Refresh() {
  const std::vector<preprocessing::Chunk> chunks = preprocessing::ListChunks(folder_);
  std::set<int64_t> present;
  std::vector<Window::Block> blocks;
  int64_t read = 0;
  for (auto chunk = chunks.rbegin(); chunk != chunks.rend(); ++chunk) {
    const auto id = static_cast<int64_t>(Fingerprint(chunk->path.filename().string()));
    present.insert(id);
    const int64_t wanted =
        counted_.contains(id) ? WindowSize(options_, examples_seen_) : options_.max_examples;
    if (handled_.contains(id) || read >= wanted) continue;
    try {
      read += std::ssize(blocks.emplace_back(window_.Read(chunk->path)));
      if (!counted_.contains(id)) examples_seen_ += std::ssize(blocks.back());
    } catch (const Error& error) {
      LOG(WARNING) << "Skipping " << error.what();
      ++skipped_;
    }
  }
  counted_ = handled_ = present;
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block)
    window_.Append(std::move(*block));
  window_.Trim(WindowSize(options_, examples_seen_));
}

std::vector<core::Variable> ChunkFollower::State() const {
  return {{kCountedChunksName, core::Tensor::Vector(std::vector(counted_.begin(), counted_.end()))},
          {kExamplesSeenName, core::Tensor::Scalar(examples_seen_)}};
}

void ChunkFollower::Restore(const core::Checkpoint& checkpoint) {
  const std::vector<int64_t> counted = checkpoint.Read(kCountedChunksName).Integers();
  counted_ = {counted.begin(), counted.end()};
  examples_seen_ = checkpoint.Read(kExamplesSeenName).scalar<int64_t>();
}

}  // namespace kifumill::train
