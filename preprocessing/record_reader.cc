#include "preprocessing/record_reader.h"

#include <utility>

#include "preprocessing/block_reader.h"
#include "preprocessing/example_values.h"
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
  return ParseNext(example, /*checks_values=*/false);
}

bool RecordReader::NextSoundExample(Example& example) {
  return ParseNext(example, /*checks_values=*/true);
}

bool RecordReader::ParseNext(Example& example, bool checks_values) {
  const auto record = Next();
  if (!record) return false;
  try {
    const ExampleView view(*record);
    if (checks_values) CheckValues(view);
    view.CopyTo(example);
  } catch (const Error& error) {
    throw ErrorInLastRecord(error.cause());
  }
  return true;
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
