#include "store/chunks.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "store/run_directory.h"

namespace kifumill::preprocessing {
namespace {

Chunk ParseChunkName(const Path& folder, std::string_view name) {
  const std::string_view stem = name.substr(0, name.size() - kRecordExtension.size());
  if (const size_t dash = stem.rfind('-'); dash != std::string_view::npos) {
    if (const auto index = ParseNumber<uint32_t>(stem.substr(dash + 1))) {
      return {folder / name, std::string(stem.substr(0, dash)), *index};
    }
  }
  return {folder / name, std::string(stem), -1};
}

}  // namespace

std::string ChunkName(std::string_view model, int64_t index) {
  return fmt::format("{}-{}{}", model, index, kRecordExtension);
}

bool IsOlderModel(std::string_view model, std::string_view other) {
  const auto rank = [](std::string_view name) {
    return std::pair(!name.empty() && name[0] >= '0' && name[0] <= '9', name);
  };
  return rank(model) < rank(other);
}

std::vector<Chunk> ListChunks(const Path& folder, FileSystem& fs) {
  std::vector<Chunk> chunks;
  for (const auto& [name, is_directory] : fs.List(folder)) {
    if (is_directory || name.starts_with('.') || !name.ends_with(kRecordExtension)) continue;
    chunks.push_back(ParseChunkName(folder, name));
  }
  std::ranges::stable_sort(chunks, [](const Chunk& a, const Chunk& b) {
    return a.model == b.model ? a.index < b.index : IsOlderModel(a.model, b.model);
  });
  return chunks;
}

}  // namespace kifumill::preprocessing
