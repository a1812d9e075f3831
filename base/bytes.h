#pragma once

#include <bit>
#include <cstring>
#include <iterator>
#include <string>
#include <string_view>

namespace kifumill {

static_assert(std::endian::native == std::endian::little, "files are read and written in place");

template <typename T>
T LoadLittleEndian(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void AppendLittleEndian(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// The memory of a contiguous range of numbers.
template <typename Range>
std::string_view AsBytes(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)),
          std::size(values) * sizeof(*std::data(values))};
}

}  // namespace kifumill
