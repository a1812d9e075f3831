#include "import/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <cerrno>
#include <clocale>

#include "base/error.h"
#include "base/text.h"

namespace kifumill::importer {
namespace {

constexpr size_t kBlockBytes = 64 << 10;
constexpr int kHeaderBytes = 512;

// In the "C" locale, libarchive drops a member's name unless it is ASCII.
int ReadHeader(archive* reader, archive_entry*& entry, std::string& name) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int status = archive_read_next_header(reader, &entry);
  if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
    const char* path = archive_entry_pathname(entry);
    name = path ? path : "(unnamed).sgf";
  }
  uselocale(before);
  return status;
}

}  // namespace

Archive::Archive(const Path& path)
    : gzip_(nullptr, gzclose), archive_(archive_read_new(), archive_read_free) {
  archive* reader = archive_.get();
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(reader);
  }
  // libarchive does not verify gzip's checksum, so zlib unpacks for it.
  if (Lowercase(path.native()).ends_with("gz")) {
    gzip_.reset(gzopen(path.c_str(), "rbe"));
    if (!gzip_) FailWithErrno("", "open");
    gunzipped_.resize(kBlockBytes);
    const auto read = [](archive*, void* self, const void** bytes) -> la_ssize_t {
      *bytes = static_cast<Archive*>(self)->gunzipped_.data();
      return static_cast<Archive*>(self)->Gunzip();
    };
    if (archive_read_open(reader, this, nullptr, read, nullptr) != ARCHIVE_OK) FailToUnpack();
  } else if (archive_read_open_filename(reader, path.c_str(), kBlockBytes) != ARCHIVE_OK) {
    errno = archive_errno(reader);
    if (errno <= 0 || errno == EILSEQ) FailToUnpack();
    FailWithErrno("", "open");
  }
  // The file itself counts as a filter.
  if (archive_filter_count(reader) + (gzip_ && !gzdirect(gzip_.get())) > 2) {
    Fail("it is compressed more than once, which is not read; unpack the outer layer");
  }
}

std::optional<std::string> Archive::NextMember() {
  archive_entry* entry = nullptr;
  std::string name;
  if (const int status = ReadHeader(archive_.get(), entry, name); status != ARCHIVE_EOF) {
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) FailToUnpack();
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return "";
    unpacked_ += kHeaderBytes;
    const bool is_file =
        archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
    return is_file && !name.empty() ? name : ".";
  }
  // The checksum follows the padding of a tar file.
  if (gzip_ && Gunzip() < 0) FailToUnpack();
  return std::nullopt;
}

size_t Archive::Read(std::span<char> buffer) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const la_ssize_t count =
        archive_read_data(archive_.get(), &buffer[filled], buffer.size() - filled);
    if (count < 0) FailToUnpack();
    if (count == 0) break;
    filled += count;
  }
  unpacked_ += static_cast<int64_t>(filled);
  return filled;
}

int64_t Archive::packed_bytes_read() const {
  return gzip_ ? gzoffset(gzip_.get()) : archive_filter_bytes(archive_.get(), -1);
}

int64_t Archive::Gunzip() {
  const int count = gzread(gzip_.get(), gunzipped_.data(), gunzipped_.size());
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  if (count > 0 || status == Z_OK) return count;
  archive_set_error(archive_.get(), EILSEQ, "its gzip stream is %s",
                    status == Z_BUF_ERROR ? "cut short" : "damaged");
  return -1;
}

void Archive::FailToUnpack() const {
  const char* cause = archive_error_string(archive_.get());
  Fail("cannot be read any further: {}", cause ? Trim(cause) : "it is damaged or cut short");
}

}  // namespace kifumill::importer
