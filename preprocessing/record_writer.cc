#include "preprocessing/record_writer.h"

#include <array>

#include <glog/logging.h>
#include <zlib.h>

#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {

RecordWriter::RecordWriter(const Path& path, FileSystem& fs)
    : compression_(CompressionOf(path)), file_(path, fs), stream_(std::make_unique<z_stream>()) {
  constexpr int kLevel = 2;        // Minigo's.
  constexpr int kMemoryLevel = 8;  // zlib's default.
  CHECK_EQ(deflateInit2(stream_.get(), kLevel, Z_DEFLATED, WindowBits(compression_), kMemoryLevel,
                        Z_DEFAULT_STRATEGY),
           Z_OK);
}

RecordWriter::~RecordWriter() { deflateEnd(stream_.get()); }

void RecordWriter::Write(std::string_view record) {
  constexpr size_t kPendingBytes = 256 << 10;
  AppendRecord(pending_, record);
  if (pending_.size() >= kPendingBytes) Flush(Z_NO_FLUSH);
}

void RecordWriter::Commit() {
  Flush(Z_FINISH);
  file_.Commit();
}

void RecordWriter::CommitAs(const Path& path) {
  Flush(Z_FINISH);
  file_.CommitAs(path);
}

void RecordWriter::Flush(int mode) {
  compression_ == Compression::kNone ? file_.Append(pending_) : Deflate(mode);
  pending_.clear();
}

void RecordWriter::Deflate(int mode) {
  std::array<char, 64 << 10> output;
  stream_->next_in = reinterpret_cast<Bytef*>(pending_.data());
  stream_->avail_in = pending_.size();
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(output.data());
    stream_->avail_out = output.size();
    CHECK_NE(deflate(stream_.get(), mode), Z_STREAM_ERROR);
    file_.Append({output.data(), output.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

}  // namespace kifumill::preprocessing
