#include "preprocessing/record_files.h"

#include <zlib.h>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "preprocessing/record_format.h"

namespace kifumill::preprocessing {
namespace {

bool HasPlainExtension(std::string_view name) {
  return name.ends_with(".tfrecord") || name.ends_with(".tfrecords");
}

}  // namespace

std::string_view Name(Compression compression) {
  if (compression == Compression::kNone) return "none";
  return compression == Compression::kZlib ? "zlib" : "gzip";
}

std::optional<Compression> ParseCompression(std::string_view name) {
  for (const Compression form : {Compression::kZlib, Compression::kGzip, Compression::kNone}) {
    if (Name(form) == name) return form;
  }
  return std::nullopt;
}

Compression CompressionOf(const Path& path) {
  const std::string name = Lowercase(path.native());
  if (name.ends_with(".gz")) return Compression::kGzip;
  return HasPlainExtension(name) ? Compression::kNone : Compression::kZlib;
}

std::optional<Compression> ApparentCompression(std::string_view start) {
  if (start.size() >= kRecordHeaderBytes &&
      MaskedCrc32c(start.substr(0, 8)) == LoadLittleEndian<uint32_t>(&start[8])) {
    return Compression::kNone;
  }
  if (start.starts_with("\x1f\x8b")) return Compression::kGzip;
  // Deflate with a 32 KB window, at each of the four levels that a header can state.
  for (const std::string_view header : {"\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda"}) {
    if (start.starts_with(header)) return Compression::kZlib;
  }
  return std::nullopt;
}

int WindowBits(Compression compression) {
  return compression == Compression::kGzip ? MAX_WBITS + 16 : MAX_WBITS;
}

bool IsRecordFileName(std::string_view name) {
  std::string lower = Lowercase(name);
  if (lower.ends_with(".zz") || lower.ends_with(".gz")) lower.resize(lower.size() - 3);
  return HasPlainExtension(lower);
}

std::vector<Path> FindRecordFiles(std::span<const std::string> arguments) {
  return ExpandFolders(arguments, IsRecordFileName, ".tfrecord.zz, .tfrecord.gz or .tfrecord");
}

}  // namespace kifumill::preprocessing
