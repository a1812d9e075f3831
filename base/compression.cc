#include "base/compression.h"

#include <memory>

#include <glog/logging.h>
#include <libdeflate.h>

namespace kifumill {

std::string ZlibCompress(std::string_view bytes, int level) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  CHECK(compressor) << "level " << level;
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
  // Left uninitialized, most of this buffer is never touched and costs nothing.
  const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
  return {buffer.get(), libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                                 buffer.get(), bound)};
}

}  // namespace kifumill
