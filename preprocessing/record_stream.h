#pragma once

#include <functional>

#include "base/random.h"
#include "preprocessing/record_reader.h"

namespace kifumill::preprocessing {

struct StreamOptions {
  // Off, records come in the order of the files. On, each pass takes the files in a fresh order,
  // reads `interleaved_files` of them at a time, and draws from a buffer of `shuffle_bytes`.
  bool shuffle = false;
  int interleaved_files = 16;
  size_t shuffle_bytes = 64 << 20;  // About 37,000 examples on 9x9.
  // The chance that a record is used, drawn anew in each pass.
  double keep_fraction = 1;
  // Start again after each pass, for as long as a pass finds any record.
  bool repeat = false;
  uint64_t seed = 0;
  std::optional<Compression> compression = {};  // Empty goes by each file's extension.
  // Unset, a damaged file throws. Set, each file is checked through before its first use, and a
  // damaged one is reported here once and left out whole.
  std::function<void(const Error&)> on_damaged_file = {};
};

// The unparsed records of many files. Equal options give the same records in the same order, and
// every record of a pass comes before any of the next.
class RecordStream {
 public:
  // Throws an Error without a path to refuse a record, which then counts as damage.
  using RecordCheck = std::function<void(std::string_view record)>;

  RecordStream(std::vector<Path> files, StreamOptions options, RecordCheck check = {});

  // Empty at the end.
  std::optional<std::string> Next();
  // The next `size` records; fewer only at the end.
  std::vector<std::string> NextBatch(size_t size);

 private:
  struct Source {
    Path path;
    enum { kUnchecked, kGood, kDamaged } state = kUnchecked;
  };
  struct OpenSource {
    Source* source;
    std::unique_ptr<RecordReader> reader;
  };

  void StartPass();
  void FillBuffer();
  // The next record of this pass. The view lasts until the next call.
  std::optional<std::string_view> ReadInterleaved();
  void Open(Source& source);
  std::optional<std::string_view> ReadChecked(RecordReader& reader) const;
  // Throws `error` unless damage is to be skipped.
  void SetAside(Source& source, const Error& error) const;

  StreamOptions options_;
  RecordCheck check_;
  Random random_;
  std::vector<Source> sources_;
  size_t opened_ = 0;  // Sources begun in this pass.
  std::vector<OpenSource> open_;
  size_t turn_ = 0;
  bool pass_had_records_ = false;
  std::vector<std::string> buffer_;
  size_t buffered_bytes_ = 0;
};

}  // namespace kifumill::preprocessing
