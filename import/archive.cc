#include "import/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <clocale>

#include "base/error.h"
#include "base/text.h"

namespace kifumill::importer {
namespace {

constexpr size_t kBlockBytes = 64 << 10;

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

archive* NewReader(std::initializer_list<int (*)(archive*)> formats) {
  archive* reader = archive_read_new();
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(reader);
  }
  for (const auto support : formats) support(reader);
  return reader;
}

std::string Damage(const char* cause) {
  return fmt::format(
      "cannot be read any further: {}; unless it is only cut short, games taken from it may be "
      "wrong",
      cause ? Trim(cause) : "it is damaged");
}

// The file itself counts as a filter.
int Compressions(archive* reader) { return reader ? archive_filter_count(reader) - 1 : 0; }

}  // namespace

Archive::Archive(const Path& path, const std::atomic<int64_t>& useful_bytes)
    : useful_bytes_(useful_bytes),
      gzip_(nullptr, gzclose),
      stream_(nullptr, archive_read_free),
      members_(NewReader({archive_read_support_format_tar, archive_read_support_format_zip}),
               archive_read_free) {
  if (access(path.c_str(), R_OK) != 0) FailWithErrno("", "open");
  archive_read_set_options(members_.get(), "tar:read_concatenated_archives");
  const auto read = [](archive*, void* self, const void** bytes) -> la_ssize_t {
    const std::string_view block = static_cast<Archive*>(self)->Decompress();
    *bytes = block.data();
    return std::ssize(block);
  };
  // A zip archive's table of contents is at its end.
  const bool is_zip = Lowercase(path.native()).ends_with(".zip");
  if (!is_zip) OpenStream(path);
  const int status = is_zip ? archive_read_open_filename(members_.get(), path.c_str(), kBlockBytes)
                            : archive_read_open(members_.get(), this, nullptr, read, nullptr);
  if (status != ARCHIVE_OK) FailIn(members_.get());
  if (Compressions(stream_.get()) + Compressions(members_.get()) +
          (gzip_ && !gzdirect(gzip_.get())) >
      1) {
    Fail("it is compressed more than once, which is not read; unpack the outer layer");
  }
}

void Archive::OpenStream(const Path& path) {
  block_ = std::make_unique_for_overwrite<char[]>(kBlockBytes);
  // libarchive does not verify gzip's checksum.
  if (Lowercase(path.native()).ends_with("gz")) {
    gzip_.reset(gzopen(path.c_str(), "rbe"));
    if (!gzip_) FailWithErrno("", "open");
    return;
  }
  stream_.reset(NewReader({}));
  archive_entry* whole = nullptr;
  if (archive_read_open_filename(stream_.get(), path.c_str(), kBlockBytes) != ARCHIVE_OK)
    FailIn(stream_.get());
  const int status = archive_read_next_header(stream_.get(), &whole);
  if (status == ARCHIVE_EOF) Fail("the file is empty");
  if (status != ARCHIVE_OK) FailIn(stream_.get());
}

std::string_view Archive::Decompress() {
  if (!fault_.empty() || IsExplosive()) return {};
  const int64_t count = gzip_ ? gzread(gzip_.get(), block_.get(), kBlockBytes)
                              : archive_read_data(stream_.get(), block_.get(), kBlockBytes);
  // Some versions of zlib forget a cut at the next call, and all may still hold data when they see
  // it.
  if (gzip_ && gzip_status_ == Z_OK) gzerror(gzip_.get(), &gzip_status_);
  if (count <= 0 && gzip_status_ != Z_OK) {
    fault_ = Damage(gzip_status_ == Z_BUF_ERROR ? "its gzip stream is cut short"
                                                : "its gzip stream is damaged");
  } else if (count < 0) {
    fault_ = Damage(archive_error_string(stream_.get()));
  }
  if (count <= 0) return {};
  stream_bytes_ += count;
  return {block_.get(), static_cast<size_t>(count)};
}

std::optional<std::string> Archive::NextMember() {
  archive_entry* entry = nullptr;
  std::string name;
  const int status = ReadHeader(members_.get(), entry, name);
  if (status == ARCHIVE_EOF && fault_.empty()) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) FailIn(members_.get());
  if (archive_format(members_.get()) == ARCHIVE_FORMAT_RAW) return "";
  const bool is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
  return is_file && !name.empty() ? name : ".";
}

size_t Archive::Read(std::span<char> buffer) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const la_ssize_t count =
        archive_read_data(members_.get(), &buffer[filled], buffer.size() - filled);
    if (count < 0 || IsExplosive()) FailIn(members_.get());
    if (count == 0) break;
    filled += count;
    member_bytes_ += count;
  }
  return filled;
}

int64_t Archive::packed_bytes_read() const {
  return gzip_ ? gzoffset(gzip_.get())
               : archive_filter_bytes((stream_ ? stream_ : members_).get(), -1);
}

bool Archive::IsExplosive() {
  const int64_t wasted = std::max(stream_bytes_, member_bytes_) - useful_bytes_;
  if (wasted <= kMaxWastedBytes || wasted <= kMaxExpansion * packed_bytes_read()) return false;
  fault_ = fmt::format(
      "it unpacks to over {} times its size without games, so the rest is not read", kMaxExpansion);
  return true;
}

void Archive::FailIn(archive* reader) {
  failed_ = true;
  throw Error(fault_.empty() ? Damage(archive_error_string(reader)) : fault_);
}

}  // namespace kifumill::importer
