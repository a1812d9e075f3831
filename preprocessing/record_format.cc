#include "preprocessing/record_format.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"

namespace kifumill::preprocessing {

void AppendRecord(std::string& framed, std::string_view payload) {
  AppendLittleEndian<uint64_t>(framed, payload.size());
  AppendLittleEndian(framed, MaskedCrc32c(std::string_view(framed).substr(framed.size() - 8)));
  framed += payload;
  AppendLittleEndian(framed, MaskedCrc32c(payload));
}

size_t CheckRecordHeader(std::string_view header) {
  const std::string_view length_bytes = header.substr(0, 8);
  if (MaskedCrc32c(length_bytes) != LoadLittleEndian<uint32_t>(&header[8])) {
    Fail("the checksum of its length does not match");
  }
  uint64_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > kMaxRecordBytes) {
    Fail("its {} bytes are over the limit of {}", length, kMaxRecordBytes);
  }
  return length;
}

std::string_view CheckRecordBody(std::string_view body) {
  const std::string_view payload = body.substr(0, body.size() - kRecordFooterBytes);
  if (MaskedCrc32c(payload) != LoadLittleEndian<uint32_t>(&body[payload.size()])) {
    Fail("the checksum of its data does not match");
  }
  return payload;
}

}  // namespace kifumill::preprocessing
