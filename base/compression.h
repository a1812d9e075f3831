#pragma once

#include <string>
#include <string_view>

namespace kifumill {

// One zlib stream, made by libdeflate at `level` (1 to 12).
std::string ZlibCompress(std::string_view bytes, int level);

}  // namespace kifumill
