#pragma once

#include "base/file_system.h"

struct archive;
struct gzFile_s;

namespace kifumill::importer {

// The files in a tar or zip archive, streamed. Any other file is its own only member, with an empty
// name. Either may be compressed with gzip, bzip2, xz or zstd. Errors have no path.
class Archive final : public ReadableFile {
 public:
  explicit Archive(const Path& path);

  // Moves on to the next member and returns its name, or "." for a folder or link. Empty at the
  // end.
  std::optional<std::string> NextMember();
  size_t Read(std::span<char> buffer) override;

  int64_t packed_bytes_read() const;
  // A measure of the work done: all that was unpacked so far, and a block for each member.
  int64_t unpacked_bytes_read() const { return unpacked_; }

 private:
  [[noreturn]] void FailToUnpack() const;
  // Negative for an error.
  int64_t Gunzip();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
  std::vector<char> gunzipped_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  int64_t unpacked_ = 0;
};

}  // namespace kifumill::importer
