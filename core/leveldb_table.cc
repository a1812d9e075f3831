#include "core/leveldb_table.h"

#include <memory>

#include <glog/logging.h>
#include <google/protobuf/io/coded_stream.h>
#include <leveldb/env.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

#include "base/error.h"

namespace kifumill::core {
namespace {

using leveldb::Slice;
using leveldb::Status;

struct StringSink final : leveldb::WritableFile {
  Status Append(const Slice& data) override {
    bytes.append(data.data(), data.size());
    return {};
  }
  Status Close() override { return {}; }
  Status Flush() override { return {}; }
  Status Sync() override { return {}; }

  std::string bytes;
};

struct StringSource final : leveldb::RandomAccessFile {
  Status Read(uint64_t offset, size_t size, Slice* result, char* /*scratch*/) const override {
    const std::string_view part = bytes.substr(std::min(offset, bytes.size()), size);
    *result = {part.data(), part.size()};
    return {};
  }

  std::string_view bytes;
};

void Require(const Status& status) {
  if (!status.ok()) Fail("the index is damaged or cut short: {}", status.ToString());
}

// The footer has no checksum, and LevelDB allocates whatever size it gives.
void CheckFooter(std::string_view bytes) {
  constexpr size_t kFooterBytes = 48;
  if (bytes.size() < kFooterBytes) Fail("the index is cut short");
  google::protobuf::io::CodedInputStream footer(
      reinterpret_cast<const uint8_t*>(&bytes[bytes.size() - kFooterBytes]), kFooterBytes);
  for (int field = 0; field < 4; ++field) {
    uint64_t offset_or_size = 0;
    if (!footer.ReadVarint64(&offset_or_size) || offset_or_size > bytes.size()) {
      Fail("the index is damaged or cut short: its footer points outside it");
    }
  }
}

}  // namespace

std::string SerializeTable(const Table& table) {
  leveldb::Options options;
  options.compression = leveldb::kNoCompression;
  StringSink sink;
  leveldb::TableBuilder builder(options, &sink);
  for (const auto& [key, value] : table) builder.Add(key, value);
  CHECK(builder.Finish().ok());
  return std::move(sink.bytes);
}

Table ParseTable(std::string_view bytes) {
  CheckFooter(bytes);
  leveldb::Options options;
  options.paranoid_checks = true;
  StringSource source;
  source.bytes = bytes;
  leveldb::Table* opened = nullptr;
  Require(leveldb::Table::Open(options, &source, bytes.size(), &opened));
  const std::unique_ptr<leveldb::Table> reader(opened);

  leveldb::ReadOptions verified;
  verified.verify_checksums = true;
  const std::unique_ptr<leveldb::Iterator> entry(reader->NewIterator(verified));
  Table table;
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
    table[entry->key().ToString()] = entry->value().ToString();
  }
  Require(entry->status());
  return table;
}

}  // namespace kifumill::core
