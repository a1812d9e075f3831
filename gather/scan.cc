#include "gather/scan.h"

#include <algorithm>
#include <memory_resource>
#include <set>

#include <boost/unordered/unordered_flat_set.hpp>

#include "preprocessing/chunks.h"

namespace kifumill::gather {
namespace {

constexpr int kMaxScanDepth = 32;

// Four times as fast as a set of strings, which shows in a folder of a million games.
class NameSet {
 public:
  void Insert(std::string_view name) {
    char* copy = static_cast<char*>(text_.allocate(name.size(), 1));
    names_.emplace(copy, name.copy(copy, name.size()));
  }
  bool Contains(std::string_view name) const { return names_.contains(name); }

 private:
  std::pmr::monotonic_buffer_resource text_;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> names_;
};

bool IsWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Path Resolved(const Path& path) {
  std::error_code unresolved;
  return std::filesystem::weakly_canonical(path, unresolved);
}

class Scanner {
 public:
  Scanner(const Path& selfplay, Ledger& ledger, StampRule rule, const Workspace& workspace)
      : selfplay_(selfplay), ledger_(ledger), rule_(rule), workspace_(workspace) {
    for (FolderRow& folder : ledger.Folders()) {
      if (!folder.path.empty()) children_[Path(folder.path).parent_path()].insert(folder.path);
      stamps_[std::move(folder.path)] = folder.stamp;
    }
  }

  ScanResult Run() {
    Walk("", 0);
    std::ranges::sort(result_.models, preprocessing::IsOlderModel);
    return std::move(result_);
  }

 private:
  void Walk(const std::string& folder, int depth) {
    workspace_.ThrowIfStopped();
    const Path path = folder.empty() ? selfplay_ : selfplay_ / folder;
    std::optional<FileInfo> info;
    if (!Try([&] { info = workspace_.fs.Stat(path); }) || !info || !info->is_directory) return;
    if (depth == 1) result_.models.push_back(folder);
    if (depth > kMaxScanDepth) {
      result_.unlisted.emplace_back(path, fmt::format("folders nest over {} deep", kMaxScanDepth));
      return;
    }
    const int64_t stamp = rule_.StampOf(*info);
    if (stamp == 0 || stamp != stamps_[folder]) List(folder, path, stamp);
    for (const std::string& child : children_[folder]) Walk(child, depth + 1);
  }

  // The stamp was taken first, so a change during the listing shows in the next pass.
  void List(const std::string& folder, const Path& path, int64_t stamp) {
    const int64_t id = ledger_.FolderId(folder);
    NameSet known;
    ledger_.VisitNames(id, [&](std::string_view name) { known.Insert(name); });
    std::vector<std::string> games;
    std::vector<std::string> folders;
    const auto visit = [&](std::string_view name, bool is_directory) {
      if (name.starts_with('.')) return;
      if (is_directory) {
        folders.emplace_back(name);
      } else if (name.ends_with(kRecordExtension) && !known.Contains(name)) {
        games.emplace_back(name);
      }
    };
    if (!Try([&] { workspace_.fs.Visit(path, visit); })) return;

    std::ranges::sort(games);
    for (const std::string& name : games) ledger_.AddWaiting(id, name);
    std::ranges::sort(folders);
    for (const std::string& name : folders) {
      const std::string child = Path(folder) / name;
      if (children_[folder].contains(child) || LeadsBack(path, name)) continue;
      children_[folder].insert(child);
      ledger_.FolderId(child);
    }
    if (stamp != stamps_[folder]) ledger_.SetFolderStamp(id, stamp);
  }

  // Links may bring in games from elsewhere. But one such as "latest -> 000012-model" would show
  // the same games under a second name, and one into data/holdout games that are not for training.
  bool LeadsBack(const Path& parent, const std::string& name) const {
    const Path here = Resolved(parent);
    const Path target = Resolved(parent / name);
    if (target == here / name) return false;
    const auto overlaps = [&](const Path& other) {
      return IsWithin(target, other) || IsWithin(other, target);
    };
    return overlaps(here) || overlaps(Resolved(selfplay_)) ||
           overlaps(Resolved(selfplay_.parent_path()));
  }

  bool Try(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      result_.unlisted.push_back(error);
      return false;
    }
  }

  const Path& selfplay_;
  Ledger& ledger_;
  const StampRule rule_;
  const Workspace& workspace_;
  std::map<std::string, int64_t> stamps_;
  std::map<std::string, std::set<std::string>> children_;
  ScanResult result_;
};

}  // namespace

ScanResult Scan(const Path& selfplay, Ledger& ledger, StampRule rule, const Workspace& workspace) {
  ScanResult result;
  ledger.Transaction([&] { result = Scanner(selfplay, ledger, rule, workspace).Run(); });
  return result;
}

}  // namespace kifumill::gather
