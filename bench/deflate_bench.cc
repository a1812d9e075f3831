// Gather's DEFLATE encoder beside libdeflate and ISA-L, at each of their levels, on the records of
// one chunk. Prints a Markdown table. Usage: deflate_bench CHUNK

#include <algorithm>
#include <functional>

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include "base/clock.h"
#include "gather/chunks/deflate.h"
#include "preprocessing/block_reader.h"

namespace kifumill {
namespace {

constexpr int kRounds = 9;

// As gather cuts a chunk up for its threads.
struct PlainPiece {
  std::string bytes;
  std::vector<std::string_view> records;
};

struct Encoder {
  std::string name;
  std::function<size_t(PlainPiece&)> size_of;
  size_t bytes = 0;
  std::vector<double> seconds = {};
};

std::vector<PlainPiece> ReadPieces(const Path& chunk) {
  std::vector<PlainPiece> pieces;
  preprocessing::BlockReader(LocalFileSystem()).ReadAll(chunk, [&](gather::Records block) {
    while (!block.empty()) {
      const gather::Records first = gather::FirstPiece(block);
      PlainPiece& piece = pieces.emplace_back();
      for (const std::string_view record : first) piece.bytes += record;
      const char* next = piece.bytes.data();
      for (const std::string_view record : first) {
        piece.records.emplace_back(std::exchange(next, next + record.size()), record.size());
      }
      block = block.subspan(first.size());
    }
  });
  return pieces;
}

Encoder Libdeflate(int level, std::span<uint8_t> output) {
  const std::shared_ptr<libdeflate_compressor> compressor(libdeflate_alloc_compressor(level),
                                                          libdeflate_free_compressor);
  return {fmt::format("libdeflate, level {}", level), [=](PlainPiece& piece) {
            return libdeflate_zlib_compress(compressor.get(), piece.bytes.data(),
                                            piece.bytes.size(), output.data(), output.size());
          }};
}

Encoder Isal(int level, std::span<uint8_t> output) {
  return {fmt::format("ISA-L, level {}", level),
          [=, memory = std::vector<uint8_t>(ISAL_DEF_LVL3_DEFAULT)](PlainPiece& piece) mutable {
            isal_zstream stream;
            isal_deflate_stateless_init(&stream);
            stream.gzip_flag = IGZIP_ZLIB;
            stream.level = level;
            stream.level_buf = memory.data();
            stream.level_buf_size = memory.size();
            stream.next_in = reinterpret_cast<uint8_t*>(piece.bytes.data());
            stream.avail_in = piece.bytes.size();
            stream.next_out = output.data();
            stream.avail_out = output.size();
            if (isal_deflate_stateless(&stream) != COMP_OK) Fail("ISA-L failed");
            return size_t{stream.total_out};
          }};
}

void Compare(const Path& chunk) {
  std::vector<PlainPiece> pieces = ReadPieces(chunk);
  std::vector<uint8_t> output(32 << 20);
  std::vector<Encoder> encoders = {{"kifumill", [](PlainPiece& piece) {
                                      return gather::Deflate(piece.records).deflated.size();
                                    }}};
  for (int level = 1; level <= 3; ++level) encoders.push_back(Isal(level, output));
  for (int level = 1; level <= 8; ++level) encoders.push_back(Libdeflate(level, output));

  for (int round = 0; round < kRounds; ++round) {
    for (Encoder& encoder : encoders) {
      const Stopwatch clock;
      encoder.bytes = 0;
      for (PlainPiece& piece : pieces) encoder.bytes += encoder.size_of(piece);
      encoder.seconds.push_back(clock.seconds());
    }
  }

  const Encoder& ours = encoders.front();
  fmt::print("| encoder | size, against ours | time, against ours |\n| --- | --: | --: |\n");
  for (const Encoder& encoder : encoders) {
    std::vector<double> ratios(kRounds);
    std::ranges::transform(encoder.seconds, ours.seconds, ratios.begin(), std::divides());
    std::ranges::sort(ratios);
    fmt::print("| {} | {:.2f} | {:.2f} ({:.2f} to {:.2f}) |\n", encoder.name,
               static_cast<double>(encoder.bytes) / static_cast<double>(ours.bytes),
               ratios[kRounds / 2], ratios.front(), ratios.back());
  }
}

}  // namespace
}  // namespace kifumill

int main(int argc, char** argv) try {
  if (argc != 2) kifumill::Fail("usage: deflate_bench CHUNK");
  kifumill::Compare(argv[1]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
