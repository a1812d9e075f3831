#pragma once

#include <optional>

#include "base/error.h"
#include "base/file_system.h"
#include "preprocessing/example.h"
#include "preprocessing/record_files.h"

namespace kifumill::preprocessing {

class BlockReader;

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
  // The same, but it also throws for values that nothing should learn from, such as an outcome
  // of 7.
  bool NextSoundExample(Example& example);

  int64_t records_read() const { return records_read_; }
  // For callers that find fault with the record last read.
  Error ErrorInLastRecord(const std::string& cause) const;

 private:
  bool ParseNext(Example& example, bool checks_values);
  std::string path_;
  std::unique_ptr<BlockReader> blocks_;
  std::span<const std::string_view> unread_;
  int64_t records_read_ = 0;
};

std::vector<Example> ReadExamples(const Path& path, std::optional<Compression> compression = {});

}  // namespace kifumill::preprocessing
