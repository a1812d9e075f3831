#pragma once

#include <optional>

#include "base/error.h"
#include "base/file_system.h"
#include "preprocessing/example.h"
#include "preprocessing/record_files.h"

struct z_stream_s;

namespace kifumill::preprocessing {

// Streams the records of a TFRecord file, verifying every checksum. Damage throws
// "PATH: record N: CAUSE", counting from 1.
class RecordReader {
 public:
  explicit RecordReader(const Path& path, FileSystem& fs = LocalFileSystem())
      : RecordReader(path, std::nullopt, fs) {}
  // Without `compression`, the file's extension chooses it.
  RecordReader(const Path& path, std::optional<Compression> compression,
               FileSystem& fs = LocalFileSystem());
  ~RecordReader();

  // Empty at the end of the file. The view lasts until the next call.
  std::optional<std::string_view> Next();
  // Next, parsed. False at the end of the file.
  bool NextExample(Example& example);

  int64_t records_read() const { return records_read_; }
  // For callers that find fault with the record last read.
  Error ErrorInLastRecord(const std::string& cause) const;

 private:
  std::optional<std::string_view> ReadRecord();
  // Puts the next `size` bytes of the stream into record_; fewer only at its end.
  void Fill(size_t size);
  void Inflate();
  void Copy();
  // Whether input is left, reading more if needed.
  bool HasInput();

  std::string path_;
  Compression compression_;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<z_stream_s> stream_;
  bool stream_ended_ = false;
  std::string input_;
  std::string record_;
  int64_t records_read_ = 0;
  ExampleCodec codec_;
};

std::vector<Example> ReadExamples(const Path& path, std::optional<Compression> compression = {});

}  // namespace kifumill::preprocessing
