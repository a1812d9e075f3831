#pragma once

#include <atomic>

#include "base/file_system.h"

struct archive;
struct gzFile_s;

namespace kifumill::importer {

// The files in a tar or zip archive, streamed. Any other file is its own only member, with an empty
// name. Either may be compressed with gzip, bzip2, xz or zstd. Errors have no path.
class Archive final : public ReadableFile {
 public:
  // It gives up once it has unpacked this much that was of no use, and that is also over
  // kMaxExpansion times what it has read. Real SGF packs to about a fifth.
  static constexpr int64_t kMaxWastedBytes = 256 << 20;
  static constexpr int64_t kMaxExpansion = 100;

  // The caller keeps `useful_bytes` up to date, on any thread.
  Archive(const Path& path, const std::atomic<int64_t>& useful_bytes);

  // Moves on to the next member and returns its name, or "." for a folder or link. Empty at the
  // end.
  std::optional<std::string> NextMember();
  size_t Read(std::span<char> buffer) override;

  int64_t packed_bytes_read() const;
  // Whether it has thrown, and is of no further use.
  bool failed() const { return failed_; }

 private:
  using Reader = std::unique_ptr<archive, int (*)(archive*)>;

  void OpenStream(const Path& path);
  // The next block of the decompressed file. A fault ends the file, and is kept for later, so that
  // what came before it is still read.
  std::string_view Decompress();
  bool IsExplosive();
  [[noreturn]] void FailIn(archive* reader);

  const std::atomic<int64_t>& useful_bytes_;
  // One of these two decompresses for `members_`, unless the file is a zip archive.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
  Reader stream_;
  Reader members_;
  std::unique_ptr<char[]> block_;
  int gzip_status_ = 0;
  int64_t stream_bytes_ = 0;
  int64_t member_bytes_ = 0;
  std::string fault_;
  bool failed_ = false;
};

}  // namespace kifumill::importer
