#include "gather/deflate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <libdeflate.h>
#include <zlib.h>

#include "gather/huffman.h"

// Section numbers are those of RFC 1951.

namespace kifumill::gather {
namespace {

constexpr uint32_t kMinMatch = 4;
constexpr uint32_t kMaxMatch = 258;
constexpr uint32_t kMaxDistance = 32768;
constexpr int kEndOfBlock = 256;
constexpr int kLengthSymbols = 286;
constexpr int kDistanceSymbols = 30;
// Lets hashing and comparing read past the end without a check.
constexpr size_t kPadding = kMaxMatch + 16;

// A length or a distance as a symbol and the extra bits that follow it (3.2.5).
struct Symbol {
  uint32_t symbol;
  Code extra;
};

// The ranges double in width every 2^`precision` symbols.
constexpr Symbol Logarithmic(uint32_t value, int precision) {
  const uint32_t extra = std::bit_width(value >> (precision + 1));
  return {(extra << precision) + (value >> extra), {value & ((1U << extra) - 1), extra}};
}

constexpr Symbol DistanceSymbol(uint32_t distance) { return Logarithmic(distance - 1, 1); }

constexpr Symbol LengthSymbol(uint32_t length) {
  if (length == kMaxMatch) return {kLengthSymbols - 1, {}};
  const Symbol coded = Logarithmic(length - 3, 2);
  return {kEndOfBlock + 1 + coded.symbol, coded.extra};
}

// A literal byte if `distance` is 0, and otherwise a match.
struct Token {
  uint16_t byte_or_length;
  uint16_t distance;
};

uint64_t Word(const char* at) { return LoadLittleEndian<uint64_t>(at); }

// Folds `words` words into one. Nothing is lost while the bytes are zeros and ones.
template <int words>
uint64_t Fold(const char* at) {
  uint64_t folded = 0;
  for (int i = 0; i < words; ++i) folded += Word(at + 8 * i) << i;
  return folded;
}

uint32_t MatchLength(const char* at, uint32_t distance) {
  if (distance - 1 >= kMaxDistance) return 0;
  const char* earlier = at - distance;
  for (uint32_t length = 0; length < kMaxMatch; length += 8) {
    const uint64_t difference = Word(at + length) ^ Word(earlier + length);
    if (difference != 0) return std::min(length + std::countr_zero(difference) / 8, kMaxMatch);
  }
  return kMaxMatch;
}

// Where each key was last seen. Positions wrap at 64 KB, which is harmless: a distance is only a
// suggestion, and never reaches back past the start.
class LastSeen {
 public:
  // The distance from `position` back to the last one with this key, which it replaces.
  uint16_t Exchange(uint64_t key, size_t position) {
    uint16_t& last = positions_[key * 0x9e3779b97f4a7c15 >> (64 - kBits)];
    const uint16_t distance = position - last;
    last = position;
    return distance;
  }

 private:
  static constexpr int kBits = 12;
  std::array<uint16_t, 1 << kBits> positions_{};
};

// Greedy. Only the starts of tokens are remembered: a match ends where a point of the board
// differs, so those are the very places where a later match will start.
void FindMatches(const char* text, size_t size, std::vector<Token>& tokens) {
  LastSeen by_4;
  LastSeen by_16;
  LastSeen by_48;
  for (size_t position = 0; position < size;) {
    const char* at = text + position;
    uint16_t distance = by_48.Exchange(Fold<6>(at), position);
    uint32_t length = MatchLength(at, distance);
    const uint16_t middle = by_16.Exchange(Fold<2>(at), position);
    const uint16_t near = by_4.Exchange(LoadLittleEndian<uint32_t>(at), position);
    if (length < 48) length = MatchLength(at, distance = middle);
    if (length < 16) length = MatchLength(at, distance = near);

    length = std::min<size_t>(length, size - position);
    if (length >= kMinMatch) {
      tokens.push_back({static_cast<uint16_t>(length), distance});
      position += length;
    } else {
      tokens.push_back({static_cast<uint8_t>(*at), 0});
      ++position;
    }
  }
}

class BitWriter {
 public:
  // Up to 8 bytes past the last bit are overwritten.
  explicit BitWriter(char* output) : end_(output) {}

  void Put(Code code) { Put(code, {}); }
  void Put(Code first, Code second) {
    bits_ |= (first.bits | uint64_t{second.bits} << first.length) << count_;
    count_ += first.length + second.length;
    std::memcpy(end_, &bits_, sizeof bits_);
    end_ += count_ / 8;
    bits_ >>= count_ / 8 * 8;
    count_ %= 8;
  }
  void PadToByte() { Put({0, (8 - count_) % 8}); }
  const char* end() const { return end_; }

 private:
  char* end_;
  uint64_t bits_ = 0;
  uint32_t count_ = 0;
};

// 3.2.7. Each code length takes a plain 4 bits: run-length coding would save 100 bytes a piece.
void PutBlockHeader(std::span<const Code> lengths, std::span<const Code> distances,
                    BitWriter& out) {
  constexpr uint32_t kHeaderSymbols = 19;
  out.Put({0, 1}, {2, 2});  // Not final; dynamic codes.
  out.Put({kLengthSymbols - 257, 5}, {kDistanceSymbols - 1, 5});
  out.Put({kHeaderSymbols - 4, 4});
  for (uint32_t i = 0; i < kHeaderSymbols; ++i) out.Put({i < 3 ? 0U : 4U, 3});  // Runs come first.
  const std::vector<Code> nibbles = CanonicalCode(std::vector(kMaxCodeLength + 1, 4));
  for (const Code& code : lengths) out.Put(nibbles[code.length]);
  for (const Code& code : distances) out.Put(nibbles[code.length]);
}

std::string EncodeBlock(std::span<const Token> tokens) {
  std::array<uint32_t, kLengthSymbols> length_counts{};
  std::array<uint32_t, kDistanceSymbols> distance_counts{};
  length_counts[kEndOfBlock] = 1;
  for (const auto [value, distance] : tokens) {
    ++length_counts[distance == 0 ? value : LengthSymbol(value).symbol];
    if (distance != 0) ++distance_counts[DistanceSymbol(distance).symbol];
  }
  const std::vector<Code> lengths = HuffmanCode(length_counts);
  const std::vector<Code> distances = HuffmanCode(distance_counts);

  constexpr size_t kMaxTokenBytes = 6;
  constexpr size_t kMaxOtherBytes = 256;
  const auto output =
      std::make_unique_for_overwrite<char[]>(tokens.size() * kMaxTokenBytes + kMaxOtherBytes);
  BitWriter out(output.get());
  PutBlockHeader(lengths, distances, out);
  for (const auto [value, distance] : tokens) {
    if (distance == 0) {
      out.Put(lengths[value]);
      continue;
    }
    const Symbol length = LengthSymbol(value);
    const Symbol back = DistanceSymbol(distance);
    out.Put(lengths[length.symbol], length.extra);
    out.Put(distances[back.symbol], back.extra);
  }
  // An empty stored block (3.2.4) brings the piece to a whole byte.
  out.Put(lengths[kEndOfBlock], {0, 3});
  out.PadToByte();
  out.Put({0, 16}, {0xffff, 16});
  return {output.get(), static_cast<size_t>(out.end() - output.get())};
}

}  // namespace

Records FirstPiece(Records records) {
  size_t count = 0;
  for (size_t bytes = 0; count < records.size() && bytes < kPieceBytes; ++count) {
    bytes += records[count].size();
  }
  return records.first(count);
}

Piece Deflate(Records records) {
  thread_local std::string text;
  thread_local std::vector<Token> tokens;
  text.clear();
  tokens.clear();
  for (const std::string_view record : records) text += record;
  const size_t size = text.size();
  text.append(kPadding, '\0');

  Piece piece{.plain_bytes = size, .adler32 = libdeflate_adler32(1, text.data(), size)};
  piece.digest.Add(records);
  FindMatches(text.data(), size, tokens);
  piece.deflated = EncodeBlock(tokens);
  return piece;
}

PieceFile::PieceFile(const Path& path, FileSystem& fs) : file_(fs.Create(path)) {
  Write("\x78\x01");  // RFC 1950: DEFLATE with a window of 32 KB.
}

void PieceFile::Append(const Piece& piece) {
  Write(piece.deflated);
  digest_ += piece.digest;
  adler32_ = adler32_combine(adler32_, piece.adler32, static_cast<z_off_t>(piece.plain_bytes));
  plain_bytes_ += piece.plain_bytes;
}

void PieceFile::Close() {
  std::string trailer("\x03\x00", 2);  // A final block of fixed codes that holds nothing.
  AppendLittleEndian(trailer, __builtin_bswap32(adler32_));
  Write(trailer);
  file_->Close();
}

void PieceFile::Write(std::string_view bytes) {
  file_->Append(bytes);
  file_bytes_ += bytes.size();
}

}  // namespace kifumill::gather
