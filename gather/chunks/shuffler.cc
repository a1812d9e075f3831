#include "gather/chunks/shuffler.h"

#include <algorithm>
#include <array>

#include <glog/logging.h>

#include "base/error.h"
#include "preprocessing/block_reader.h"

namespace kifumill::gather {
namespace {

// One round of spilling then serves 64 times the capacity, and two rounds 4,096 times.
constexpr int kFanOut = 64;
// A record's place in the index, with room for the vector to grow and for the copy that Spill
// sorts.
constexpr size_t kIndexBytes = 3 * sizeof(PackedRecord);

// The records that one task packs or unpacks.
constexpr size_t kShare = 64;

using PackedRecords = std::span<const PackedRecord>;

// Unpacks a stretch of records at a time, into a buffer that stays in the cache.
class Unpacker {
 public:
  explicit Unpacker(PackedRecords records) : rest_(records) {}

  // About `bytes` of records, or none at the end. The views last until the next call.
  Records Next(size_t bytes, ThreadPool& pool) {
    offsets_.assign(1, 0);
    while (offsets_.size() <= rest_.size() && offsets_.back() < bytes) {
      offsets_.push_back(offsets_.back() + rest_[offsets_.size() - 1].plain_size);
    }
    const size_t count = offsets_.size() - 1;
    buffer_.resize(std::max(buffer_.size(), offsets_.back()));
    views_.resize(count);
    pool.ForEach((count + kShare - 1) / kShare, [&](size_t share) {
      for (size_t i = share * kShare; i < std::min(count, (share + 1) * kShare); ++i) {
        if (i + 2 < count) Prefetch(rest_[i + 2]);
        views_[i] = Unpack(rest_[i], &buffer_[offsets_[i]]);
      }
    });
    rest_ = rest_.subspan(count);
    return views_;
  }

  bool done() const { return rest_.empty(); }

 private:
  // Shuffled records lie all over memory. They pack to about a third.
  static void Prefetch(const PackedRecord& record) {
    for (size_t at = 0; at < record.plain_size / 3; at += 64) __builtin_prefetch(record.bytes + at);
  }

  PackedRecords rest_;
  std::vector<size_t> offsets_;
  std::string buffer_;
  std::vector<std::string_view> views_;
};

}  // namespace

Shuffler::Shuffler(const Workspace& workspace, Arena& arena, size_t capacity, Path spill_prefix,
                   Random random)
    : workspace_(workspace),
      capacity_(capacity),
      spill_prefix_(std::move(spill_prefix)),
      random_(random),
      arena_(arena) {
  arena_.Reset();
}

void Shuffler::Add(Records records) {
  while (!(records = records.subspan(Admit(records))).empty()) Spill();
}

void Shuffler::Drain(const std::function<void(Records)>& take) {
  if (filling_.empty()) {
    random_.Shuffle(records_);
    return HandOver(take);
  }
  FinishSpilling();
  while (!buckets_.empty()) {
    workspace_.ThrowIfStopped();
    if (buckets_.back().cost > capacity_ && buckets_.back().records > 1) {
      const Path too_large = buckets_.back().path;
      buckets_.pop_back();
      preprocessing::BlockReader(workspace_.fs).ReadAll(too_large, [&](Records block) {
        Add(block);
      });
      workspace_.fs.Remove(too_large);
      FinishSpilling();
    } else {
      LoadBuckets();
      HandOver(take);
    }
  }
}

size_t Shuffler::Admit(Records records) {
  size_t count = 0;
  for (; count < records.size(); ++count) {
    const size_t cost = records[count].size() + kIndexBytes;
    if (cost_ + cost > capacity_ && cost_ > 0) break;
    cost_ += cost;
  }
  records_.resize(records_.size() + count);
  const auto places = std::span(records_).last(count);

  workspace_.pool.ForEach((count + kShare - 1) / kShare, [&](size_t share) {
    const size_t first = share * kShare;
    const size_t size = std::min(kShare, count - first);
    Pack(records.subspan(first, size), arena_, places.subspan(first, size));
  });
  return count;
}

void Shuffler::Spill() {
  workspace_.ThrowIfStopped();
  while (filling_.size() < kFanOut) {
    const Path path = fmt::format("{}-{}", spill_prefix_.string(), files_made_++);
    filling_.emplace_back(path, PieceFile(path, workspace_.fs));
  }
  std::array<std::vector<PackedRecord>, kFanOut> dealt;
  for (const PackedRecord& record : records_) dealt[random_.Below(kFanOut)].push_back(record);
  workspace_.pool.ForEach(kFanOut, [&](int64_t bucket) {
    for (Unpacker unpacker(dealt[bucket]); !unpacker.done();) {
      filling_[bucket].second.Append(Deflate(unpacker.Next(kPieceBytes, workspace_.pool)));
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

  workspace_.pool.ForEach(std::ssize(loads), [&](int64_t i) {
    auto& [bucket, first, random] = loads[i];
    const auto places = std::span(records_).subspan(first, bucket.records);
    size_t filled = 0;
    preprocessing::BlockReader(workspace_.fs).ReadAll(bucket.path, [&](Records block) {
      CHECK_LE(filled + block.size(), places.size());
      Pack(block, arena_, places.subspan(filled, block.size()));
      filled += block.size();
    });
    CHECK_EQ(filled, places.size());
    workspace_.fs.Remove(bucket.path);
    random.Shuffle(places);
  });
}

void Shuffler::HandOver(const std::function<void(Records)>& take) {
  // Enough pieces for many threads.
  constexpr size_t kStretchBytes = 24 * kPieceBytes;
  for (Unpacker unpacker(records_); !unpacker.done();) {
    take(unpacker.Next(kStretchBytes, workspace_.pool));
  }
  Clear();
}

void Shuffler::Clear() {
  arena_.Reset();
  records_.clear();
  cost_ = 0;
}

}  // namespace kifumill::gather
