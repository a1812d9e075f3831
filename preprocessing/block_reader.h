#pragma once

#include "base/error.h"
#include "preprocessing/record_files.h"
#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {

// The one reader of TFRecord files, of any size and in all three forms. It hands out a block of
// records at a time, verifies every checksum, and copies nothing. Use one for many files, on one
// thread.
//
// Damage throws "PATH: record N: CAUSE", once all records before it have been handed out.
class BlockReader {
 public:
  // Holds a whole game, even of 19x19.
  static constexpr size_t kBlockBytes = 4 << 20;

  // A block grows beyond `block_bytes` only to hold one larger record.
  explicit BlockReader(FileSystem& fs, size_t block_bytes = kBlockBytes);
  BlockReader(BlockReader&&) noexcept;
  ~BlockReader();

  void Open(const Path& path, Compression compression = Compression::kZlib);
  // For records that are in no file. Errors give `name` as their path.
  void Open(std::unique_ptr<ReadableFile> source, std::string name, Compression compression);
  // Empty at the end of the file. The views last until the next call.
  Records Next();
  // Whether the last block was the end of the file, which is then known to be whole.
  bool done() const { return file_ == nullptr && !fault_; }

  // Opens a zlib file and calls `use` with each block.
  void ReadAll(const Path& path, const std::function<void(Records)>& use);

 private:
  struct Input;

  void ReadBlock();
  void Reserve(size_t bytes);
  // These fill the buffer, and return the fault that stopped them short, if any.
  std::string Inflate();
  std::string Copy();
  bool HasInput();
  void StartStream();
  void CheckForm();
  void SplitRecords();

  FileSystem& fs_;
  size_t block_bytes_;
  std::string path_;
  Compression compression_ = Compression::kZlib;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<Input> input_;
  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  std::string_view unsplit_;  // The end of what the buffer holds: less than a record.
  std::vector<std::string_view> records_;
  int64_t earlier_records_ = 0;
  std::optional<Error> fault_;  // What follows the records in hand.
};

}  // namespace kifumill::preprocessing
