#include "base/files.h"

#include <algorithm>

#include "base/error.h"

namespace kifumill {
namespace {

// Ends the walk through a link that points at its own ancestor.
constexpr int kMaxFolderDepth = 32;

void CollectFiles(const Path& folder, const std::function<bool(std::string_view)>& wanted,
                  FileSystem& fs, int depth, std::vector<Path>& found) {
  if (depth > kMaxFolderDepth) {
    throw Error(folder, fmt::format("folders nest more than {} deep", kMaxFolderDepth));
  }
  for (const DirectoryEntry& entry : fs.List(folder)) {
    if (entry.name.starts_with('.')) continue;
    if (entry.is_directory) {
      CollectFiles(folder / entry.name, wanted, fs, depth + 1, found);
    } else if (wanted(entry.name)) {
      found.push_back(folder / entry.name);
    }
  }
}

}  // namespace

std::string ReadFile(const Path& path, uint64_t max_bytes, FileSystem& fs) {
  const auto file = fs.Open(path);
  // The size is only a first guess: pipes have none, and files may grow.
  uint64_t expected = fs.Stat(path).value_or(FileInfo{}).size;
  std::string bytes;
  while (expected <= max_bytes) {
    const size_t filled = bytes.size();
    bytes.resize(expected + 1);
    bytes.resize(filled + file->Read(std::span(bytes).subspan(filled)));
    if (bytes.size() <= expected) return bytes;
    expected = std::max<uint64_t>(bytes.size(), std::min(2 * expected + 4096, max_bytes));
  }
  throw Error(path, fmt::format("the file is larger than the limit of {} bytes", max_bytes));
}

Path FolderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

void CreateDirectories(const Path& path, FileSystem& fs) {
  if (const auto info = fs.Stat(path)) {
    if (!info->is_directory) throw Error(path, "is a file, but a folder is needed here");
    return;
  }
  const Path parent = FolderOf(path);
  if (parent != path) CreateDirectories(parent, fs);
  fs.CreateDirectory(path);
  fs.SyncDirectory(parent);
}

void RemoveAll(const Path& path, FileSystem& fs) {
  try {
    fs.Remove(path);
  } catch (const Error&) {
    // Only a folder that is not empty gets further.
    for (const DirectoryEntry& entry : fs.List(path)) RemoveAll(path / entry.name, fs);
    fs.Remove(path);
  }
}

void RenameToNew(const Path& from, const Path& to, FileSystem& fs) {
  if (fs.Stat(to)) throw Error(to, "exists already, and a published file is never replaced");
  fs.Rename(from, to);
}

std::unique_ptr<HeldLock> Lock(const Path& path, const std::string& refusal, FileSystem& fs) {
  CreateDirectories(FolderOf(path), fs);
  std::unique_ptr<HeldLock> lock = fs.TryLock(path);
  if (!lock) throw Error(path, refusal, ErrorKind::kIo);
  return lock;
}

uint64_t AppendLine(const Path& path, std::string_view line, FileSystem& fs, uint64_t whole_bytes) {
  uint64_t size = fs.Stat(path).value_or(FileInfo{}).size;
  if (size > 0 && size != whole_bytes) {
    const std::string text = ReadFile(path, size, fs);
    size = text.rfind('\n') + 1;
    if (size < text.size()) fs.Truncate(path, size);
  }
  const auto file = fs.OpenForAppending(path);
  file->Append(std::string(line) + '\n');
  file->Sync();
  file->Close();
  if (size == 0) fs.SyncDirectory(FolderOf(path));
  return size + line.size() + 1;
}

std::vector<Path> FindFiles(const Path& folder, const std::function<bool(std::string_view)>& wanted,
                            FileSystem& fs) {
  std::vector<Path> found;
  CollectFiles(folder, wanted, fs, 0, found);
  return found;
}

std::vector<Path> ExpandFolders(std::span<const std::string> arguments,
                                const std::function<bool(std::string_view)>& wanted,
                                std::string_view kind) {
  std::vector<Path> files;
  for (const std::string& argument : arguments) {
    const auto info = LocalFileSystem().Stat(argument);
    if (!info) throw Error(argument, "there is no such file or folder");
    const auto found =
        info->is_directory ? FindFiles(argument, wanted) : std::vector{Path(argument)};
    if (found.empty()) throw Error(argument, fmt::format("the folder holds no {} file", kind));
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

}  // namespace kifumill
