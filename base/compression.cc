#include "base/compression.h"

#include <memory>

#include <glog/logging.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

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

ZlibPart CompressFast(std::string_view bytes) {
  CHECK_LT(bytes.size(), 1U << 31);
  // What does not compress is stored, in blocks of 64 KB with a header each.
  const size_t bound = bytes.size() + bytes.size() / 1000 + 1024;
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(bound);
  const auto scratch = std::make_unique_for_overwrite<uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = scratch.get();
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->flush = FULL_FLUSH;  // Ends on a whole byte, and leaves the stream open.
  stream->end_of_stream = 0;
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  stream->avail_in = bytes.size();
  stream->next_out = buffer.get();
  stream->avail_out = bound;
  CHECK_EQ(isal_deflate_stateless(stream.get()), COMP_OK);
  return {.deflated = {reinterpret_cast<const char*>(buffer.get()), stream->total_out},
          .checksum = libdeflate_adler32(1, bytes.data(), bytes.size()),
          .plain_bytes = bytes.size()};
}

std::string_view ZlibJoiner::Add(const ZlibPart& part) {
  checksum_ = adler32_combine(checksum_, part.checksum, static_cast<z_off_t>(part.plain_bytes));
  return part.deflated;
}

std::string ZlibJoiner::End() const {
  std::string end = {'\3', '\0'};  // An empty last block.
  for (int shift = 24; shift >= 0; shift -= 8) end += static_cast<char>(checksum_ >> shift);
  return end;
}

}  // namespace kifumill
