#include "base/bytes.h"
#include "base/checksum.h"
#include "core/checkpoint.h"
#include "core/formats/bundle_layout.h"
#include "net/network.h"
#include "tests/fuzz/fuzzing.h"

// An input is the entries of an index, then kSeparator, then the data file.

namespace kifumill::test {
namespace {

constexpr std::string_view kSeparator = "<data>";

void AppendVarint(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

// Appends a block with one restart point and the right checksum, and returns its handle.
std::string AppendBlock(std::string& table, std::string block) {
  AppendLittleEndian<uint32_t>(block, 0);
  AppendLittleEndian<uint32_t>(block, 1);
  std::string handle;
  AppendVarint(handle, table.size());
  AppendVarint(handle, block.size());
  block += '\0';
  table += block;
  AppendLittleEndian(table, MaskedCrc32c(block));
  return handle;
}

// A table with `entries` as its one block, or else as the list of its blocks.
std::string TableOf(std::string_view entries, bool as_block_list) {
  std::string table;
  const std::string block = AppendBlock(table, std::string(entries));
  const std::string list = std::string{0, 1, static_cast<char>(block.size()), '\xff'} + block;
  std::string footer = AppendBlock(table, "");
  footer += as_block_list ? block : AppendBlock(table, list);
  footer.resize(40);
  AppendLittleEndian<uint64_t>(footer, 0xdb4775248b80fb57);
  return table + footer;
}

// A checkpoint's two files, in memory.
class Files {
 public:
  Files() {
    std::filesystem::create_directory(folder_);
    const auto link = [](int descriptor, const Path& path) {
      std::filesystem::create_symlink(fmt::format("/proc/self/fd/{}", descriptor), path);
    };
    link(index_, core::IndexPath(folder_ / "model"));
    link(data_, core::DataPath(folder_ / "model"));
  }
  ~Files() { std::filesystem::remove_all(folder_); }

  Path With(std::string_view index, std::string_view data) const {
    for (const auto& [descriptor, bytes] : {std::pair(index_, index), {data_, data}}) {
      PCHECK(ftruncate(descriptor, 0) == 0);
      PCHECK(pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
    }
    return folder_ / "model";
  }

 private:
  Path folder_ = std::filesystem::temp_directory_path() / fmt::format("kifumill-fuzz-{}", getpid());
  int index_ = memfd_create("index", 0);
  int data_ = memfd_create("data", 0);
};

void ReadAll(const Path& prefix) {
  const core::Checkpoint checkpoint(prefix);
  for (const auto& entry : checkpoint.entries()) {
    Accepts([&] { CHECK(checkpoint.Read(entry.first).spec() == entry.second.spec); });
  }
  const net::Network network(checkpoint);
}

}  // namespace

void Fuzz(std::string_view input) {
  static const Files files;
  const std::string_view entries = input.substr(0, input.find(kSeparator));
  const std::string_view data =
      input.substr(std::min(entries.size() + kSeparator.size(), input.size()));
  for (const std::string& index :
       {std::string(entries), TableOf(entries, true), TableOf(entries, false)}) {
    Accepts([&] { ReadAll(files.With(index, data)); });
  }
}

}  // namespace kifumill::test
