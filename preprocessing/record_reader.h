#pragma once

#include <optional>

#include "base/error.h"
#include "base/file_system.h"
#include "preprocessing/example.h"

struct z_stream_s;

namespace kifumill::preprocessing {

// Streams the records of a zlib TFRecord file, verifying every checksum. Damage throws
// "PATH: record N: CAUSE", counting from 1.
class RecordReader {
 public:
  explicit RecordReader(const Path& path, FileSystem& fs = LocalFileSystem());
  ~RecordReader();

  // Empty at the end of the file. The view lasts until the next call.
  std::optional<std::string_view> Next();
  // Next, parsed. False at the end of the file.
  bool NextExample(Example& example);

  int64_t records_read() const { return records_read_; }
  // For callers that find fault with the record last read.
  Error ErrorInLastRecord(const std::string& cause) const;

 private:
  // Inflates the next `size` bytes into record_; fewer only at the end of the stream.
  void Fill(size_t size);
  bool ReadMore();

  std::string path_;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<z_stream_s> stream_;
  bool stream_ended_ = false;
  std::string compressed_;
  std::string record_;
  int64_t records_read_ = 0;
  ExampleCodec codec_;
};

std::vector<Example> ReadExamples(const Path& path);

}  // namespace kifumill::preprocessing
