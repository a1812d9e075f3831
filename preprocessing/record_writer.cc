#include "preprocessing/record_writer.h"

#include <array>

#include <glog/logging.h>
#include <zlib.h>

#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {

RecordWriter::RecordWriter(const Path& path, FileSystem& fs)
    : file_(path, fs), stream_(std::make_unique<z_stream>()) {
  constexpr int kLevel = 2;  // Minigo's.
  CHECK_EQ(deflateInit(stream_.get(), kLevel), Z_OK);
}

RecordWriter::~RecordWriter() { deflateEnd(stream_.get()); }

void RecordWriter::Write(std::string_view record) {
  constexpr size_t kPendingBytes = 256 << 10;
  AppendRecord(pending_, record);
  if (pending_.size() >= kPendingBytes) Deflate(Z_NO_FLUSH);
}

void RecordWriter::Commit() {
  Deflate(Z_FINISH);
  file_.Commit();
}

void RecordWriter::Deflate(int flush) {
  std::array<char, 64 << 10> output;
  stream_->next_in = reinterpret_cast<Bytef*>(pending_.data());
  stream_->avail_in = pending_.size();
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(output.data());
    stream_->avail_out = output.size();
    CHECK_NE(deflate(stream_.get(), flush), Z_STREAM_ERROR);
    file_.Append({output.data(), output.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
  pending_.clear();
}

}  // namespace kifumill::preprocessing
