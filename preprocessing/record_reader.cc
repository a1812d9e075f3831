#include "preprocessing/record_reader.h"

#include <glog/logging.h>
#include <zlib.h>

#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {

RecordReader::RecordReader(const Path& path, FileSystem& fs)
    : path_(path),
      file_(fs.Open(path)),
      stream_(std::make_unique<z_stream>()),
      compressed_(32 << 10, '\0') {
  CHECK_EQ(inflateInit(stream_.get()), Z_OK);
}

RecordReader::~RecordReader() { inflateEnd(stream_.get()); }

std::optional<std::string_view> RecordReader::Next() {
  try {
    Fill(kRecordHeaderBytes);
    if (record_.empty()) {
      if (stream_->avail_in > 0 || ReadMore()) Fail("other data follows the compressed stream");
      return std::nullopt;
    }
    if (record_.size() < kRecordHeaderBytes) Fail("the file is cut short");
    const size_t body_bytes = CheckRecordHeader(record_) + kRecordFooterBytes;
    Fill(body_bytes);
    if (record_.size() < body_bytes) Fail("the file is cut short");
    const std::string_view payload = CheckRecordBody(record_);
    ++records_read_;
    return payload;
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

void RecordReader::Fill(size_t size) {
  record_.resize(size);
  stream_->next_out = reinterpret_cast<Bytef*>(record_.data());
  stream_->avail_out = size;
  while (stream_->avail_out > 0 && !stream_ended_) {
    const bool has_input = stream_->avail_in > 0 || ReadMore();
    const int status = inflate(stream_.get(), Z_NO_FLUSH);
    stream_ended_ = status == Z_STREAM_END;
    if (status == Z_OK || stream_ended_ || stream_->avail_out == 0) continue;
    if (!has_input) Fail("the file is {}", stream_->total_in == 0 ? "empty" : "cut short");
    Fail("the zlib stream is damaged: {}", stream_->msg ? stream_->msg : zError(status));
  }
  record_.resize(size - stream_->avail_out);
}

bool RecordReader::ReadMore() {
  stream_->next_in = reinterpret_cast<Bytef*>(compressed_.data());
  stream_->avail_in = file_->Read(compressed_);
  return stream_->avail_in > 0;
}

std::vector<Example> ReadExamples(const Path& path) {
  RecordReader reader(path);
  std::vector<Example> examples;
  for (Example example; reader.NextExample(example);) examples.push_back(example);
  return examples;
}

}  // namespace kifumill::preprocessing
