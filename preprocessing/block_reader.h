#pragma once

#include "base/file_system.h"
#include "gather/digest.h"

namespace kifumill::gather {

// Reads zlib TFRecord files of any size, a block of records at a time, and verifies every
// checksum. It inflates with ISA-L and copies nothing. Use one for many files, on one thread.
//
// Damage throws an Error without a path, "record N: CAUSE", which tells it from failed I/O.
class BlockReader {
 public:
  // Holds a whole game, even of 19x19.
  static constexpr size_t kBlockBytes = 4 << 20;

  explicit BlockReader(FileSystem& fs);
  BlockReader(BlockReader&&) noexcept;
  ~BlockReader();

  void Open(const Path& path);
  // Empty at the end of the file. The views last until the next call.
  Records Next();
  // Whether the last block was the end of the file, which is then known to be whole.
  bool done() const { return file_ == nullptr; }

  // Opens `path` and calls `use` with each block. All errors name the file.
  void ReadAll(const Path& path, const std::function<void(Records)>& use);

 private:
  struct Inflater;

  void Reserve(size_t bytes);
  // Fills the buffer, and returns the fault that stopped it short, if any.
  std::string_view Inflate();
  bool ReadMore();
  void SplitRecords();

  FileSystem& fs_;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<Inflater> inflater_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  std::string_view unsplit_;  // The end of what the buffer holds: less than a record.
  std::vector<std::string_view> records_;
  int64_t earlier_records_ = 0;
};

}  // namespace kifumill::gather
