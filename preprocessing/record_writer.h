#pragma once

#include "base/atomic_file.h"

struct z_stream_s;

namespace kifumill::preprocessing {

// Streams records into a zlib TFRecord file, which appears only at Commit. Records that are all in
// memory compress faster through AppendRecord and ZlibCompress.
class RecordWriter {
 public:
  explicit RecordWriter(const Path& path, FileSystem& fs = LocalFileSystem());
  ~RecordWriter();

  void Write(std::string_view record);
  void Commit();

 private:
  void Deflate(int flush);

  AtomicFile file_;
  std::unique_ptr<z_stream_s> stream_;
  std::string pending_;
};

}  // namespace kifumill::preprocessing
