#include "store/chunks.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "store/model_names.h"

namespace kifumill::store {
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

std::vector<Chunk> ListChunks(const RunDirectory& run,
                              const std::function<bool(std::string_view)>& wanted) {
  const Path folder = run.chunks();
  std::vector<Chunk> chunks;
  run.fs().Visit(folder, [&](std::string_view name, bool is_directory) {
    if (is_directory || name.starts_with('.') || !name.ends_with(kRecordExtension)) return;
    if (!wanted || wanted(name)) chunks.push_back(ParseChunkName(folder, name));
  });
  std::ranges::sort(chunks, [](const Chunk& a, const Chunk& b) {
    if (a.model != b.model) return IsOlderModel(a.model, b.model);
    return std::tie(a.index, a.path) < std::tie(b.index, b.path);
  });
  return chunks;
}

}  // namespace kifumill::store
