#include "store/disk_space.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/clock.h"
#include "base/text.h"

namespace kifumill::store {
namespace {

// Nothing of ours nests deeper, and a loop of links ends here.
constexpr int kMaxMeasuredDepth = 8;

int64_t BytesDownTo(int depth, const Path& path, FileSystem& fs) {
  const FileInfo info = fs.Stat(path).value_or(FileInfo{});
  auto bytes = static_cast<int64_t>(info.size);
  if (!info.is_directory || depth == 0) return bytes;
  fs.Visit(path, [&](std::string_view name, bool /*is_directory*/) {
    bytes += BytesDownTo(depth - 1, path / name, fs);
  });
  return bytes;
}

}  // namespace

int64_t RoomOnDisk(const Path& folder, FileSystem& fs) {
  constexpr int64_t kLargestReserve = 128 << 20;
  const auto [available, capacity] = fs.Space(folder);
  return std::max<int64_t>(available - std::min(capacity / 8, kLargestReserve), 0);
}

std::optional<Error> LackOfRoom(const Path& folder, FileSystem& fs) {
  if (RoomOnDisk(folder, fs) > 0) return std::nullopt;
  return Error(folder,
               fmt::format("the disk is nearly full, with {} left, so this stops; nothing is lost. "
                           "Make room, or let --max_disk_mb prune the run's oldest games",
                           FormatBytes(static_cast<double>(fs.Space(folder).available))),
               ErrorKind::kIo);
}

void CheckRoom(const Path& folder, FileSystem& fs) {
  if (const auto lack = LackOfRoom(folder, fs)) throw Error(*lack);
}

std::string DescribeForecast(int64_t room, double bytes_per_second) {
  const auto bytes = static_cast<double>(room);
  return fmt::format("at {} a minute, the {} that are free on the disk last about {}",
                     FormatBytes(60 * bytes_per_second), FormatBytes(bytes),
                     FormatDuration(std::min(bytes / bytes_per_second, 1e8)));
}

int64_t BytesAt(const Path& path, FileSystem& fs) {
  return BytesDownTo(kMaxMeasuredDepth, path, fs);
}

int64_t BytesOfRun(const RunDirectory& run) {
  int64_t bytes = 0;
  for (const Path& path : {run.selfplay(), run.holdout(), run.chunks(), run.sgf(), run.models(),
                           run.checkpoints(), run.events(), run.history(), run.settings()}) {
    bytes += BytesAt(path, run.fs());
  }
  return bytes;
}

}  // namespace kifumill::store
