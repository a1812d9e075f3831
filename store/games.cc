#include "store/games.h"

#include <algorithm>

#include <fmt/format.h>
#include "base/files.h"
#include "preprocessing/record_files.h"
#include "store/model_names.h"

namespace kifumill::store {

Path GameFolders::Of(std::string_view model) const {
  constexpr std::string_view kVariable = "$MODEL";
  if (is_flat()) return root_;
  std::string path = pattern_;
  for (size_t at = 0; (at = path.find(kVariable, at)) != std::string::npos; at += model.size()) {
    path.replace(at, kVariable.size(), model);
  }
  return root_ / path;
}

std::string GameFolders::Stem(std::string_view model, std::string_view name) const {
  return is_flat() ? fmt::format("{}.{}", name, model) : std::string(name);
}

void GameFolders::SyncWayTo(std::string_view model, FileSystem& fs) const {
  fs.SyncDirectory(FolderOf(Of(model)));
  if (root_.empty()) return;
  fs.SyncDirectory(FolderOf(root_));
  fs.SyncDirectory(FolderOf(FolderOf(root_)));
}

std::vector<std::string> NewestModelsIn(const Path& root, FileSystem& fs) {
  std::vector<std::string> models;
  fs.Visit(root, [&](std::string_view name, bool is_directory) {
    if (is_directory && !name.starts_with('.')) models.emplace_back(name);
  });
  std::sort(models.rbegin(), models.rend(), IsOlderModel);
  return models;
}

std::vector<Path> NewestGames(const Path& root, size_t enough, FileSystem& fs) {
  std::vector<Path> files;
  for (const std::string& model : NewestModelsIn(root, fs)) {
    if (files.size() >= enough) break;
    const auto found = FindFiles(root / model, preprocessing::IsRecordFileName, fs);
    files.insert(files.end(), found.rbegin(), found.rend());
  }
  return files;
}

}  // namespace kifumill::store
