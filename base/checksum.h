#pragma once

#include <cstdint>
#include <string_view>

namespace kifumill {

uint32_t Crc32c(std::string_view bytes);

// The form that TensorFlow stores, so that data holding its own checksum checks well too.
uint32_t MaskedCrc32c(std::string_view bytes);

}  // namespace kifumill
