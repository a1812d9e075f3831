#include "import/import_output.h"

#include "base/checksum.h"
#include "base/compression.h"
#include "base/random.h"
#include "preprocessing/record_format.h"
#include "preprocessing/record_reader.h"
#include "store/run_directory.h"

namespace kifumill::preprocessing {
namespace {

// Any single game fits, and so takes the faster compressor and shares its sync.
constexpr size_t kMaxHeldBytes = 8 << 20;

uint64_t ExtendFingerprint(uint64_t fingerprint, std::string_view record) {
  return Mix(fingerprint + 1 + Crc32c(record));
}

}  // namespace

bool ClaimedNames::Claim(const Path& path) {
  const std::scoped_lock lock(mutex_);
  return paths_.insert(path.native()).second;
}

void ImportOutput::Add(std::string record) {
  fingerprint_ = ExtendFingerprint(fingerprint_, record);
  bytes_ += record.size();
  held_.push_back(std::move(record));
  if (bytes_ <= kMaxHeldBytes) return;
  if (!stream_) stream_.emplace(Candidate(0));
  for (const std::string& held : held_) stream_->Write(held);
  held_.clear();
}

bool ImportOutput::Finish(ClaimedNames& names, FileBatch& batch) {
  if (bytes_ == 0) return false;
  Path path;
  for (int attempt = may_use_bare_stem_ ? 0 : 1;; ++attempt) {
    path = Candidate(attempt);
    const bool exists = LocalFileSystem().Stat(path).has_value();
    if ((exists && !IsHeldBy(path)) || !names.Claim(path)) continue;
    if (exists) return false;
    break;
  }
  if (stream_) {
    stream_->CommitAs(path);
  } else {
    std::string framed;
    framed.reserve(bytes_ + held_.size() * (kRecordHeaderBytes + kRecordFooterBytes));
    for (const std::string& record : held_) AppendRecord(framed, record);
    // Speed matters more than size, since gather packs the examples again.
    batch.Add(path, ZlibCompressFast(framed));
  }
  return true;
}

Path ImportOutput::Candidate(int attempt) const {
  std::string path = stem_;
  if (attempt >= 1) path += fmt::format("-{:016x}", fingerprint_);
  if (attempt >= 2) path += fmt::format("-{}", attempt);
  return path.append(kRecordExtension);
}

bool ImportOutput::IsHeldBy(const Path& path) const {
  try {
    uint64_t found = 0;
    for (RecordReader reader(path); const auto record = reader.Next();) {
      found = ExtendFingerprint(found, *record);
    }
    return found == fingerprint_;
  } catch (const Error&) {
    return false;  // Damaged or not, it is not ours to replace.
  }
}

}  // namespace kifumill::preprocessing
