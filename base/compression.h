#pragma once

#include <string>
#include <string_view>

namespace kifumill {

// One zlib stream, made by libdeflate at `level` (1 to 12).
std::string ZlibCompress(std::string_view bytes, int level);

// One zlib stream of under 2 GB, made by ISA-L: faster than any of those levels, and larger.
std::string ZlibCompressFast(std::string_view bytes);

}  // namespace kifumill
