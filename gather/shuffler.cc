#include "gather/shuffler.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"
#include "gather/block_reader.h"

namespace kifumill::gather {
namespace {

// One round of spilling then serves 64 times the capacity, and two rounds 4,096 times.
constexpr int kFanOut = 64;
// A record's view, with room for the vector to grow and for the copy that Spill sorts.
constexpr size_t kIndexBytes = 3 * sizeof(std::string_view);

}  // namespace

Shuffler::Shuffler(const Workspace& workspace, size_t capacity, Path folder, Random random)
    : workspace_(workspace), capacity_(capacity), folder_(std::move(folder)), random_(random) {}

void Shuffler::Add(Records records) {
  while (!(records = records.subspan(Admit(records))).empty()) Spill();
}

void Shuffler::Drain(const std::function<void(Records)>& take) {
  if (filling_.empty()) {
    random_.Shuffle(records_);
    take(records_);
    return Clear();
  }
  FinishSpilling();
  while (!buckets_.empty()) {
    workspace_.ThrowIfStopped();
    if (buckets_.back().cost > capacity_ && buckets_.back().records > 1) {
      const Path too_large = buckets_.back().path;
      buckets_.pop_back();
      BlockReader(workspace_.fs).ReadAll(too_large, [&](Records block) { Add(block); });
      workspace_.fs.Remove(too_large);
      FinishSpilling();
    } else {
      LoadBuckets();
      take(records_);
      Clear();
    }
  }
}

size_t Shuffler::Admit(Records records) {
  const size_t first = records_.size();
  for (const std::string_view record : records) {
    if (cost_ + record.size() + kIndexBytes > capacity_ && !records_.empty()) break;
    records_.emplace_back(arena_.Allocate(record.size()), record.size());
    cost_ += record.size() + kIndexBytes;
  }
  const size_t count = records_.size() - first;
  const size_t shares = workspace_.pool.size();
  workspace_.pool.ForEach(shares, [&](size_t share) {
    for (size_t i = count * share / shares; i < count * (share + 1) / shares; ++i) {
      records[i].copy(const_cast<char*>(records_[first + i].data()), records[i].size());
    }
  });
  return count;
}

void Shuffler::Spill() {
  workspace_.ThrowIfStopped();
  while (filling_.size() < kFanOut) {
    const Path path = folder_ / fmt::format("spill-{}", files_made_++);
    filling_.emplace_back(path, PieceFile(path, workspace_.fs));
  }
  std::array<std::vector<std::string_view>, kFanOut> dealt;
  for (const std::string_view record : records_) dealt[random_.Below(kFanOut)].push_back(record);
  workspace_.pool.ForEach(kFanOut, [&](int64_t bucket) {
    for (Records rest = dealt[bucket]; !rest.empty();) {
      const Records piece = FirstPiece(rest);
      filling_[bucket].second.Append(Deflate(piece));
      rest = rest.subspan(piece.size());
    }
  });
  Clear();
}

void Shuffler::FinishSpilling() {
  Spill();
  for (auto& [path, file] : filling_) {
    file.Close();
    const size_t records = file.digest().examples;
    buckets_.push_back({path, records, file.plain_bytes() + records * kIndexBytes});
  }
  filling_.clear();
}

// Loads as many as fit, to keep all threads busy, and shuffles each by itself.
void Shuffler::LoadBuckets() {
  struct Load {
    Bucket bucket;
    size_t first;
    Random random;
  };
  std::vector<Load> loads;
  do {
    const Load& load = loads.emplace_back(buckets_.back(), records_.size(), Random(random_.Next()));
    buckets_.pop_back();
    records_.resize(load.first + load.bucket.records);
    cost_ += load.bucket.cost;
  } while (!buckets_.empty() && cost_ + buckets_.back().cost <= capacity_);

  std::mutex arena_mutex;
  workspace_.pool.ForEach(std::ssize(loads), [&](int64_t i) {
    auto& [bucket, first, random] = loads[i];
    const auto places = std::span(records_).subspan(first, bucket.records);
    size_t filled = 0;
    BlockReader(workspace_.fs).ReadAll(bucket.path, [&](Records block) {
      const auto copies = places.subspan(filled, std::min(block.size(), places.size() - filled));
      filled += copies.size();
      std::unique_lock lock(arena_mutex);
      for (size_t k = 0; k < copies.size(); ++k) {
        copies[k] = {arena_.Allocate(block[k].size()), block[k].size()};
      }
      lock.unlock();
      for (size_t k = 0; k < copies.size(); ++k) {
        block[k].copy(const_cast<char*>(copies[k].data()), block[k].size());
      }
    });
    if (filled != places.size()) throw Error(loads[i].bucket.path, "changed while it was in use");
    workspace_.fs.Remove(bucket.path);
    random.Shuffle(places);
  });
}

void Shuffler::Clear() {
  arena_.Reset();
  records_.clear();
  cost_ = 0;
}

}  // namespace kifumill::gather
