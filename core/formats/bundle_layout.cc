#include "core/formats/bundle_layout.h"

#include <bit>

#include <fmt/format.h>

#include "proto/tensor_bundle.pb.h"

namespace kifumill::core {
namespace {

// Big-endian in as few bytes as hold 7 bits each, with one leading bit flipped for each byte.
void AppendOrderedSigned(std::string& key, int64_t number) {
  const auto magnitude = static_cast<uint64_t>(number < 0 ? ~number : number);
  const int length = static_cast<int>(std::bit_width(magnitude)) / 7 + 1;
  const __int128_t code = number ^ (((__int128_t{1} << length) - 1) << 7 * length);
  for (int i = length - 1; i >= 0; --i) key += static_cast<char>(code >> 8 * i);
}

}  // namespace

Path IndexPath(const Path& prefix) { return prefix.string() + ".index"; }

Path DataPath(const Path& prefix, int shard, int shards) {
  return fmt::format("{}.data-{:05}-of-{:05}", prefix.string(), shard, shards);
}

Path StagedPath(const Path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".staged");
}

Path CurrentIndexPath(const Path& prefix, FileSystem& fs) {
  const Path staged = StagedPath(IndexPath(prefix));
  return fs.Stat(staged) && !fs.Stat(StagedPath(DataPath(prefix))) ? staged : IndexPath(prefix);
}

std::string SliceKey(std::string_view name, const proto::TensorSliceProto& slice) {
  std::string key(1, '\0');
  for (const char c : name) {
    key += c;
    if (c == '\0' || c == '\xff') key += static_cast<char>(~c);
  }
  key += {'\0', '\1', '\1', static_cast<char>(slice.extent_size())};
  for (const auto& extent : slice.extent()) {
    AppendOrderedSigned(key, extent.start());
    AppendOrderedSigned(key, extent.has_length() ? extent.length() : -1);
  }
  return key;
}

}  // namespace kifumill::core
