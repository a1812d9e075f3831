#include "base/atomic_file.h"

#include <set>
#include <utility>

#include <glog/logging.h>

#include "base/error.h"
#include "base/files.h"
#include "base/random.h"

namespace kifumill {
namespace {

constexpr std::string_view kTemporaryPrefix = ".kifumill-";
constexpr std::string_view kTemporarySuffix = ".tmp";

// The hidden name means nothing to a user, so errors carry the final one.
template <typename Body>
void OnBehalfOf(const Path& path, Body&& body) {
  try {
    body();
  } catch (const Error& error) {
    throw Error(path, error.cause(), error.kind());
  }
}

void Discard(const Path& temporary, FileSystem& fs) {
  try {
    fs.Remove(temporary);
  } catch (const Error& error) {
    VLOG(1) << error.what();
  }
}

}  // namespace

Path TemporaryPathFor(const Path& path) {
  return FolderOf(path) / fmt::format("{}{:016x}{}", kTemporaryPrefix, Entropy(), kTemporarySuffix);
}

bool IsTemporaryName(std::string_view name) {
  return name.starts_with(kTemporaryPrefix) && name.ends_with(kTemporarySuffix);
}

AtomicFile::AtomicFile(Path path, FileSystem& fs)
    : fs_(fs), path_(std::move(path)), temporary_(TemporaryPathFor(path_)) {
  CreateDirectories(FolderOf(path_), fs_);
  OnBehalfOf(path_, [&] { file_ = fs_.Create(temporary_); });
}

AtomicFile::~AtomicFile() {
  file_.reset();
  if (!temporary_.empty()) Discard(temporary_, fs_);
}

void AtomicFile::Append(std::string_view bytes) {
  OnBehalfOf(path_, [&] { file_->Append(bytes); });
}

void AtomicFile::Commit() {
  OnBehalfOf(path_, [&] {
    file_->Sync();
    file_->Close();
    fs_.Rename(temporary_, path_);
    temporary_.clear();
    fs_.SyncDirectory(FolderOf(path_));
  });
}

void AtomicFile::CommitAs(Path path) {
  path_ = std::move(path);
  Commit();
}

void WriteFileAtomically(const Path& path, std::string_view bytes, FileSystem& fs) {
  AtomicFile file(path, fs);
  file.Append(bytes);
  file.Commit();
}

FileBatch::~FileBatch() {
  for (const Path& temporary : temporaries_) Discard(temporary, fs_);
}

void FileBatch::Add(const Path& path, std::string_view bytes) {
  CreateDirectories(FolderOf(path), fs_);
  const Path temporary = TemporaryPathFor(path);
  try {
    const auto file = fs_.Create(temporary);
    file->Append(bytes);
    file->Close();
  } catch (const Error& error) {
    Discard(temporary, fs_);
    throw Error(path, error.cause(), error.kind());
  }
  paths_.push_back(path);
  temporaries_.push_back(temporary);
}

void FileBatch::Commit() {
  if (paths_.empty()) return;
  OnBehalfOf(paths_.front(), [&] { fs_.SyncFiles(temporaries_); });
  std::set<Path> folders;
  for (size_t i = 0; i < paths_.size(); ++i) {
    fs_.Rename(temporaries_[i], paths_[i]);
    folders.insert(FolderOf(paths_[i]));
  }
  paths_.clear();
  temporaries_.clear();
  for (const Path& folder : folders) fs_.SyncDirectory(folder);
}

}  // namespace kifumill
