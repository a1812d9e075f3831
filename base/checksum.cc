#include "base/checksum.h"

#include <bit>

#include <isa-l/crc.h>

namespace kifumill {

uint32_t Crc32c(std::string_view bytes) {
  constexpr size_t kMaxCall = 1 << 30;  // ISA-L takes the length as an int.
  uint32_t crc = ~0U;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kMaxCall);
    crc = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(part.data())),
                      static_cast<int>(part.size()), crc);
    bytes.remove_prefix(part.size());
  }
  return ~crc;
}

uint32_t MaskedCrc32c(std::string_view bytes) { return std::rotr(Crc32c(bytes), 15) + 0xa282ead8; }

}  // namespace kifumill
