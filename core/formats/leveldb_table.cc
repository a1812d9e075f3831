#include "core/formats/leveldb_table.h"

#include <glog/logging.h>
#include <leveldb/env.h>
#include <leveldb/table_builder.h>
#include <snappy.h>

#include "base/bytes.h"
#include "base/checksum.h"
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

// LevelDB's own reader trusts a table whose checksums match: it allocates whatever size a block's
// handle or a compressed block states. This one takes no more than the bytes that are there.

constexpr size_t kFooterBytes = 48;
constexpr uint64_t kTableMagic = 0xdb4775248b80fb57;
// Keys share their beginnings, so a small table could otherwise stand for gigabytes of them.
constexpr size_t kMaxKeyBytes = 1024;
constexpr size_t kMaxValueBytes = 1 << 20;
constexpr size_t kMaxEntries = 250'000;
constexpr size_t kMaxUnpackedBytes = 64 << 20;

void CheckLimits(const Table& table, const Table::value_type& entry) {
  if (table.size() > kMaxEntries) Fail("the index has more than {} entries", kMaxEntries);
  if (entry.first.size() > kMaxKeyBytes) Fail("a name is longer than {} bytes", kMaxKeyBytes);
  if (entry.second.size() > kMaxValueBytes) Fail("an entry has more than {} bytes", kMaxValueBytes);
}

void Require(bool condition, std::string_view fault) {
  if (!condition) Fail("the index is damaged or cut short: {}", fault);
}

std::string_view Take(std::string_view& bytes, uint64_t count) {
  Require(count <= bytes.size(), "a size points outside it");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    Require(shift < 64, "a number is too long");
    const auto byte = static_cast<uint8_t>(Take(bytes, 1)[0]);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

std::string Unpacked(std::string_view block, char compression) {
  if (compression == leveldb::kNoCompression) return std::string(block);
  if (compression != leveldb::kSnappyCompression)
    Fail("the index is compressed, but not by Snappy");
  size_t size = 0;
  Require(snappy::GetUncompressedLength(block.data(), block.size(), &size) &&
              snappy::IsValidCompressedBuffer(block.data(), block.size()),
          "a block does not decompress");
  if (size > kMaxUnpackedBytes) Fail("the index has more than {} bytes", kMaxUnpackedBytes);
  std::string bytes;
  CHECK(snappy::Uncompress(block.data(), block.size(), &bytes));
  return bytes;
}

// The entries of the block whose offset and size start `handle`. Adds its size in the file to
// `taken`.
std::string TakeBlock(std::string_view& handle, std::string_view table, size_t& taken) {
  const size_t table_bytes = table.size();
  Take(table, TakeVarint(handle));
  const std::string_view stored = Take(table, TakeVarint(handle));
  const std::string_view trailer = Take(table, 5);
  Require((taken += stored.size()) <= table_bytes, "its blocks overlap");
  Require(
      MaskedCrc32c({stored.data(), stored.size() + 1}) == LoadLittleEndian<uint32_t>(&trailer[1]),
      "a block's checksum does not match");
  std::string block = Unpacked(stored, trailer[0]);

  // The block ends in a list of places to start a search from, and then their count.
  Require(block.size() >= 4, "a block is too short");
  const uint64_t list = 4 + uint64_t{4} * LoadLittleEndian<uint32_t>(&block[block.size() - 4]);
  Require(list <= block.size(), "a block is too short");
  block.resize(block.size() - list);
  return block;
}

void AddEntries(std::string_view block, Table& table) {
  Require(!block.empty(), "a block is empty");
  for (std::string key; !block.empty();) {
    const uint64_t shared = TakeVarint(block);
    const uint64_t added = TakeVarint(block);
    const uint64_t value_size = TakeVarint(block);
    Require(shared <= key.size(), "a key is malformed");
    key.resize(shared);
    key += Take(block, added);
    Require(table.empty() || table.rbegin()->first < key, "its keys are out of order");
    CheckLimits(table, *table.emplace_hint(table.end(), key, Take(block, value_size)));
  }
}

}  // namespace

std::string SerializeTable(const Table& table) {
  for (const auto& entry : table) CheckLimits(table, entry);
  leveldb::Options options;
  options.compression = leveldb::kNoCompression;
  StringSink sink;
  leveldb::TableBuilder builder(options, &sink);
  for (const auto& [key, value] : table) builder.Add(key, value);
  CHECK(builder.Finish().ok());
  return std::move(sink.bytes);
}

Table ParseTable(std::string_view bytes) {
  if (bytes.size() < kFooterBytes) Fail("the index is cut short");
  Require(LoadLittleEndian<uint64_t>(&bytes[bytes.size() - 8]) == kTableMagic,
          "it does not end as a table does");
  std::string_view footer = bytes.substr(bytes.size() - kFooterBytes);
  size_t taken = 0;
  TakeBlock(footer, bytes, taken);  // Lists filters, which only a search needs.
  Table blocks;
  AddEntries(TakeBlock(footer, bytes, taken), blocks);

  Table table;
  size_t total = 0;
  for (const auto& entry : blocks) {
    std::string_view handle = entry.second;
    const std::string block = TakeBlock(handle, bytes, taken);
    total += block.size();
    if (total > kMaxUnpackedBytes) Fail("the index has more than {} bytes", kMaxUnpackedBytes);
    AddEntries(block, table);
  }
  return table;
}

}  // namespace kifumill::core
