#include "preprocessing/record_reader.h"

#include <algorithm>

#include <glog/logging.h>
#include <zlib.h>

#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {
namespace {

std::string_view Adjective(Compression compression) {
  if (compression == Compression::kNone) return "uncompressed";
  return compression == Compression::kZlib ? "ZLIB" : "GZIP";
}

}  // namespace

RecordReader::RecordReader(const Path& path, std::optional<Compression> compression, FileSystem& fs)
    : path_(path),
      compression_(compression.value_or(CompressionOf(path))),
      file_(fs.Open(path)),
      stream_(std::make_unique<z_stream>()),
      input_(32 << 10, '\0') {
  CHECK_EQ(inflateInit2(stream_.get(), WindowBits(compression_)), Z_OK);
}

RecordReader::~RecordReader() { inflateEnd(stream_.get()); }

std::optional<std::string_view> RecordReader::Next() {
  try {
    return ReadRecord();
  } catch (const Error& error) {
    throw Error(path_, fmt::format("record {}: {}", records_read_ + 1, error.cause()));
  }
}

bool RecordReader::NextExample(Example& example) {
  const auto record = Next();
  try {
    if (record) codec_.Parse(*record, example);
  } catch (const Error& error) {
    throw ErrorInLastRecord(error.cause());
  }
  return record.has_value();
}

Error RecordReader::ErrorInLastRecord(const std::string& cause) const {
  return {path_, fmt::format("record {}: {}", records_read_, cause)};
}

std::optional<std::string_view> RecordReader::ReadRecord() {
  if (const bool at_start = stream_->next_in == nullptr; at_start && HasInput()) {
    const auto apparent = ApparentCompression({input_.data(), stream_->avail_in});
    if (apparent && apparent != compression_) {
      Fail("the file is {}, but was read as {}; change its extension or pass --compression={}",
           Adjective(*apparent), Adjective(compression_), Name(*apparent));
    }
  }
  Fill(kRecordHeaderBytes);
  if (record_.empty()) {
    if (HasInput()) Fail("other data follows the compressed stream");
    return std::nullopt;
  }
  if (record_.size() < kRecordHeaderBytes) Fail("the file is cut short");
  const size_t body_bytes = CheckRecordHeader(record_) + kRecordFooterBytes;
  Fill(body_bytes);
  if (record_.size() < body_bytes) Fail("the file is cut short");
  const std::string_view payload = CheckRecordBody(record_);
  ++records_read_;
  return payload;
}

void RecordReader::Fill(size_t size) {
  record_.resize(size);
  stream_->next_out = reinterpret_cast<Bytef*>(record_.data());
  stream_->avail_out = size;
  while (stream_->avail_out > 0 && !stream_ended_) {
    compression_ == Compression::kNone ? Copy() : Inflate();
  }
  record_.resize(size - stream_->avail_out);
}

void RecordReader::Inflate() {
  const bool has_input = HasInput();
  const int status = inflate(stream_.get(), Z_NO_FLUSH);
  if (status == Z_STREAM_END) {
    // GZIP files joined by cat are one GZIP file.
    stream_ended_ = compression_ != Compression::kGzip || !HasInput();
    if (!stream_ended_) inflateReset(stream_.get());
  } else if (status != Z_OK && stream_->avail_out > 0) {
    // Damage past the bytes asked for is left for the record that it belongs to.
    if (status == Z_BUF_ERROR && !has_input) {
      Fail("the file is {}", stream_->total_in == 0 ? "empty" : "cut short");
    }
    Fail("the {} stream is damaged: {}", Name(compression_),
         stream_->msg ? stream_->msg : zError(status));
  }
}

void RecordReader::Copy() {
  stream_ended_ = !HasInput();
  const uInt count = std::min(stream_->avail_in, stream_->avail_out);
  stream_->next_out = std::copy_n(stream_->next_in, count, stream_->next_out);
  stream_->next_in += count;
  stream_->avail_in -= count;
  stream_->avail_out -= count;
}

bool RecordReader::HasInput() {
  if (stream_->avail_in > 0) return true;
  stream_->next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_->avail_in = file_->Read(input_);
  return stream_->avail_in > 0;
}

std::vector<Example> ReadExamples(const Path& path, std::optional<Compression> compression) {
  RecordReader reader(path, compression);
  std::vector<Example> examples;
  for (Example example; reader.NextExample(example);) examples.push_back(example);
  return examples;
}

}  // namespace kifumill::preprocessing
