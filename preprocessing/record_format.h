#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// TFRecord framing: length (uint64), its masked CRC-32C, the payload, and the payload's.

namespace kifumill::preprocessing {

inline constexpr size_t kRecordHeaderBytes = 12;
inline constexpr size_t kRecordFooterBytes = 4;
// A 19x19 example has 8 KB.
inline constexpr size_t kMaxRecordBytes = 8 << 20;

// Records with their framing on.
using Records = std::span<const std::string_view>;

inline std::string_view Payload(std::string_view record) {
  record.remove_prefix(kRecordHeaderBytes);
  record.remove_suffix(kRecordFooterBytes);
  return record;
}

void AppendRecord(std::string& framed, std::string_view payload);

// The payload's length, from the first kRecordHeaderBytes of a record. Throws if the checksum
// fails or the length is over the limit.
size_t CheckRecordHeader(std::string_view header);

// The payload, from the rest of a record. Throws if the checksum fails.
std::string_view CheckRecordBody(std::string_view body);

}  // namespace kifumill::preprocessing
