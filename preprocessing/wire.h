#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/file_kind.h"

// Just enough of the Protocol Buffers encoding to walk a message in place.

namespace kifumill::preprocessing::wire {

enum Type { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

constexpr uint64_t Tag(uint64_t field, Type type) { return field << 3 | type; }

[[noreturn]] inline void Malformed() { throw WrongKind("the record is not a tf.Example"); }

// Each of these takes something off the front of `bytes`.

inline uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  Malformed();
}

inline std::string_view TakeBytes(std::string_view& bytes, uint64_t count) {
  if (count > bytes.size()) Malformed();
  const std::string_view taken(bytes.begin(), bytes.begin() + count);
  bytes.remove_prefix(count);
  return taken;
}

inline std::string_view TakeValue(std::string_view& bytes, uint64_t type) {
  if (type == kDelimited) return TakeBytes(bytes, TakeVarint(bytes));
  if (type == kFixed32 || type == kFixed64) return TakeBytes(bytes, type == kFixed32 ? 4 : 8);
  if (type != kVarint) Malformed();
  const auto* start = bytes.begin();
  TakeVarint(bytes);
  return {start, bytes.begin()};
}

// Calls visit(tag, value) for each field of a message.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachField(std::string_view message, Visitor&& visit) {
  while (!message.empty()) {
    // Nearly every field of an example is a short string or message with a small number.
    const auto first = static_cast<uint8_t>(message[0]);
    const bool is_plain = (first & 0x87) == kDelimited && first >= Tag(1, kVarint) &&
                          message.size() > 1 && static_cast<uint8_t>(message[1]) < 0x80;
    uint64_t tag = first;
    std::string_view value;
    if (is_plain) {
      value = TakeBytes(message, 2 + message[1]);
      value.remove_prefix(2);
    } else {
      tag = TakeVarint(message);
      if (tag < Tag(1, kVarint) || tag > UINT32_MAX) Malformed();
      value = TakeValue(message, tag & 7);
    }
    visit(tag, value);
  }
}

}  // namespace kifumill::preprocessing::wire
