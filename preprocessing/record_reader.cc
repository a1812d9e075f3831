#include "preprocessing/record_reader.h"

#include <utility>

#include "preprocessing/block_reader.h"
#include "preprocessing/example_view.h"

namespace kifumill::preprocessing {

RecordReader::RecordReader(const Path& path, std::optional<Compression> compression, FileSystem& fs)
    : path_(path), blocks_(std::make_unique<BlockReader>(fs, /*block_bytes=*/128 << 10)) {
  blocks_->Open(path, compression.value_or(CompressionOf(path)));
}

RecordReader::~RecordReader() = default;

std::optional<std::string_view> RecordReader::Next() {
  if (unread_.empty()) unread_ = blocks_->Next();
  if (unread_.empty()) return std::nullopt;
  ++records_read_;
  return Payload(std::exchange(unread_, unread_.subspan(1)).front());
}

bool RecordReader::NextExample(Example& example) {
  const auto record = Next();
  try {
    if (record) ExampleView(*record).CopyTo(example);
  } catch (const Error& error) {
    throw ErrorInLastRecord(error.cause());
  }
  return record.has_value();
}

Error RecordReader::ErrorInLastRecord(const std::string& cause) const {
  return {path_, fmt::format("record {}: {}", records_read_, cause)};
}

std::vector<Example> ReadExamples(const Path& path, std::optional<Compression> compression) {
  RecordReader reader(path, compression);
  std::vector<Example> examples;
  for (Example example; reader.NextExample(example);) examples.push_back(example);
  return examples;
}

}  // namespace kifumill::preprocessing
