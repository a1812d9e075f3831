#pragma once

#include <string>

#include "base/file_system.h"
#include "gather/digest.h"

// A DEFLATE encoder for feature planes. General encoders look matches up by 3 or 4 bytes, and in
// planes of zeros and ones those are 4 bits that match everywhere; they find short matches, or
// search for long. This one looks up by 16 and by 48 bytes as well, and never searches.

namespace kifumill::gather {

// Part of a zlib stream. Pieces share nothing, so threads can make those of one file at once.
struct Piece {
  std::string deflated;  // Whole blocks, none of them final, ending on a byte.
  size_t plain_bytes = 0;
  uint32_t adler32 = 1;
  Digest digest;
};

// Enough to make the cost of starting afresh vanish, and little enough to stay in the L2 cache.
inline constexpr size_t kPieceBytes = 512 << 10;

// The first records, up to about kPieceBytes of them.
Records FirstPiece(Records records);

Piece Deflate(Records records);

// A new zlib TFRecord file, written piece by piece. Nothing is synced.
class PieceFile {
 public:
  PieceFile(const Path& path, FileSystem& fs);

  void Append(const Piece& piece);
  // With `sync_follows`, the disk starts on it at once.
  void Close(bool sync_follows = false);

  const Digest& digest() const { return digest_; }
  size_t plain_bytes() const { return plain_bytes_; }
  size_t file_bytes() const { return file_bytes_; }

 private:
  void Write(std::string_view bytes);

  std::unique_ptr<WritableFile> file_;
  Digest digest_;
  uint32_t adler32_ = 1;
  size_t plain_bytes_ = 0;
  size_t file_bytes_ = 0;
};

}  // namespace kifumill::gather
