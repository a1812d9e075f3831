#include "gather/plain_example.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"

namespace kifumill::gather {
namespace {

// The field numbers of a tf.train.Feature.
enum Kind { kBytes = 1, kFloats = 2, kInts = 3 };

// Takes the length-delimited field `number` off the front of `message`.
bool TakeField(std::string_view& message, int number, std::string_view& field) {
  if (message.size() < 2 || message[0] != (number << 3 | 2)) return false;
  const auto low = static_cast<uint8_t>(message[1]);
  size_t header = 2;
  size_t length = low;
  if (low >= 0x80) {
    // Two bytes reach 16 KB, twice a 19x19 example.
    if (message.size() < 3 || static_cast<uint8_t>(message[2]) >= 0x80) return false;
    length = (low & 0x7f) | message[header++] << 7;
  }
  if (message.size() < header + length) return false;
  field = {message.data() + header, length};
  message.remove_prefix(header + length);
  return true;
}

bool OnlyField(std::string_view message, int number, std::string_view& field) {
  return TakeField(message, number, field) && message.empty();
}

bool IsOneVarint(std::string_view bytes) {
  const auto continues = [](char byte) { return (byte & 0x80) != 0; };
  return !bytes.empty() && bytes.size() <= 10 && !continues(bytes.back()) &&
         std::all_of(bytes.begin(), bytes.end() - 1, continues);
}

bool AreFinite(std::string_view floats) {
  int not_finite = 0;
  for (size_t at = 0; at < floats.size(); at += sizeof(float)) {
    not_finite += !std::isfinite(LoadLittleEndian<float>(&floats[at]));
  }
  return not_finite == 0;
}

bool AreOwners(std::string_view bytes) {
  int others = 0;
  for (const char owner : bytes) others += static_cast<uint8_t>(owner + 1) > 2;
  return others == 0;
}

// One key with one value.
struct Entry {
  std::string_view key;
  int kind = 0;
  std::string_view value;
};

bool TakeEntry(std::string_view& features, Entry& entry) {
  std::string_view rest;
  if (!TakeField(features, 1, rest) || !TakeField(rest, 1, entry.key)) return false;
  if (!OnlyField(rest, 2, rest) || rest.empty()) return false;
  entry.kind = rest[0] >> 3;
  if (!OnlyField(rest, entry.kind, rest) || !OnlyField(rest, 1, entry.value)) return false;
  return entry.kind == kBytes || (entry.kind == kFloats && entry.value.size() == sizeof(float)) ||
         (entry.kind == kInts && IsOneVarint(entry.value));
}

}  // namespace

std::optional<Glance> GlanceAtPlainExample(std::string_view payload,
                                           preprocessing::ExampleShape shape) {
  const size_t points = shape.board_size * shape.board_size;
  std::string_view features;
  if (!OnlyField(payload, 1, features)) return std::nullopt;
  // As in any protobuf map, the last of equal keys wins.
  bool has_x = false;
  bool has_pi = false;
  bool has_outcome = false;
  bool marked = false;
  bool later_move = false;
  for (Entry entry; !features.empty();) {
    if (!TakeEntry(features, entry)) return std::nullopt;
    const auto& [key, kind, value] = entry;
    if (key == "x") {
      has_x = kind == kBytes && value.size() == points * shape.planes;
    } else if (key == "pi") {
      has_pi = kind == kBytes && value.size() == (points + 1) * sizeof(float) && AreFinite(value);
    } else if (key == "outcome") {
      has_outcome = kind == kFloats && AreFinite(value);
    } else if (key == "td_value") {
      if (kind != kFloats || !AreFinite(value)) return std::nullopt;
    } else if (key == "ownership") {
      if (kind != kBytes || value.size() != points || !AreOwners(value)) return std::nullopt;
    } else if (key == "kifumill") {
      marked = kind == kInts;
    } else if (key == "move_number") {
      later_move = kind == kInts && ((value[0] & 0x7f) != 0 || value.back() != 0);
    }
  }
  if (!has_x || !has_pi || !has_outcome) return std::nullopt;
  return Glance{.has_provenance = marked, .starts_game = marked && !later_move};
}

}  // namespace kifumill::gather
