#include "gather/pass/scan.h"

#include <algorithm>
#include <array>
#include <set>

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/checksum.h"
#include "store/chunks.h"

namespace kifumill::gather {
namespace {

constexpr int kMaxScanDepth = 32;

// Picks out the names that a folder's rows lack. With a million rows the time goes to cache misses,
// so names are compared by two hashes, and in tight loops that let the misses overlap. At 96 bits,
// a new game is taken for an old one less than once in 10^22.
class NewNames {
 public:
  NewNames(Ledger& ledger, int64_t folder) {
    std::vector<Key> keys;
    ledger.VisitNames(folder, [&](std::string_view name) { keys.push_back(KeyOf(name)); });
    known_.reserve(keys.size());
    known_.insert(keys.begin(), keys.end());
  }

  void Offer(std::string_view name) {
    names_[count_] = name;
    keys_[count_] = KeyOf(name);
    if (++count_ == kBatch) Sift();
  }

  std::vector<std::string> Sorted() && {
    Sift();
    std::ranges::sort(new_);
    return std::move(new_);
  }

 private:
  static constexpr size_t kBatch = 256;
  using Key = std::pair<uint64_t, uint32_t>;
  struct FirstOfKey {
    size_t operator()(const Key& key) const { return key.first; }
  };

  static Key KeyOf(std::string_view name) {
    return {std::hash<std::string_view>()(name), Crc32c(name)};
  }

  void Sift() {
    for (size_t i = 0; i < count_; ++i) {
      if (!known_.contains(keys_[i])) new_.push_back(names_[i]);
    }
    count_ = 0;
  }

  boost::unordered_flat_set<Key, FirstOfKey> known_;
  std::array<std::string, kBatch> names_;
  std::array<Key, kBatch> keys_;
  size_t count_ = 0;
  std::vector<std::string> new_;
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
    NewNames games(ledger_, id);
    std::vector<std::string> folders;
    const auto visit = [&](std::string_view name, bool is_directory) {
      if (name.starts_with('.')) return;
      if (is_directory) {
        folders.emplace_back(name);
      } else if (name.ends_with(kRecordExtension)) {
        games.Offer(name);
      }
    };
    if (!Try([&] { workspace_.fs.Visit(path, visit); })) return;

    for (const std::string& name : std::move(games).Sorted()) ledger_.AddWaiting(id, name);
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
