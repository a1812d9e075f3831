#pragma once

#include "base/atomic_file.h"
#include "preprocessing/record_files.h"

struct z_stream_s;

namespace kifumill::preprocessing {

// Streams records into a TFRecord file, which appears only at Commit. Its extension chooses the
// compression. Records that are all in memory compress faster through AppendRecord and
// ZlibCompress.
class RecordWriter {
 public:
  explicit RecordWriter(const Path& path, FileSystem& fs = LocalFileSystem());
  ~RecordWriter();

  void Write(std::string_view record);
  void Commit();
  // Under another name in the same folder.
  void CommitAs(const Path& path);

 private:
  void Flush(int mode);
  void Deflate(int mode);

  Compression compression_;
  AtomicFile file_;
  std::unique_ptr<z_stream_s> stream_;
  std::string pending_;
};

}  // namespace kifumill::preprocessing
