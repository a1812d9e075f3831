#include "gather/chunks/deflate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include <libdeflate.h>
#include <zlib.h>

#include "gather/chunks/huffman.h"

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
constexpr size_t kPadding = kMaxMatch + 64;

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

// A literal byte or a match, in one form, so that counting and writing take no branches.
struct Token {
  static constexpr int kValues = 256 + kMaxMatch + 1;

  static Token Literal(uint8_t byte) { return {byte, kDistanceSymbols, 0, 0}; }
  static Token Match(uint32_t length, uint32_t distance) {
    const auto [symbol, extra] = DistanceSymbol(distance);
    return Token(256 + length, symbol, extra.length, extra.bits);
  }

  uint16_t value;           // The byte, or 256 plus the length.
  uint8_t distance_symbol;  // For a literal, one past the last, which has a code of no bits.
  uint8_t extra_length;
  uint16_t extra_bits;
};

uint64_t Word(const char* at) { return LoadLittleEndian<uint64_t>(at); }

// Folds the first `bytes` bytes into a word. Nothing is lost while they are zeros and ones.
template <int bytes>
uint64_t Key(const char* at) {
  if (bytes == 4) return LoadLittleEndian<uint32_t>(at);
  uint64_t key = 0;
  for (int i = 0; i < bytes / 8; ++i) key += Word(at + 8 * i) << i;
  return key;
}

// May overshoot kMaxMatch.
uint32_t MatchLength(const char* at, const char* earlier) {
  for (uint32_t length = 0; length < kMaxMatch; length += 8) {
    const uint64_t difference = Word(at + length) ^ Word(earlier + length);
    if (difference != 0) return length + std::countr_zero(difference) / 8;
  }
  return kMaxMatch;
}

// Where each run of `bytes` bytes was last seen.
template <int bytes>
class LastSeen {
 public:
  // Enters the bytes at `position`, and returns how far back they last seemed to be, or 0.
  uint32_t Exchange(const char* text, size_t position) {
    const uint64_t hash = Key<bytes>(text + position) * 0x9e3779b97f4a7c15;
    const auto tag = static_cast<uint16_t>(hash >> 36);
    const Entry last = std::exchange(entries_[hash >> (64 - kBits)], Entry(position, tag));
    // Positions wrap at 64 KB. That may suggest a wrong place, but never one before the start.
    const uint16_t distance = position - last.position;
    return distance * ((last.tag == tag) & (distance <= kMaxDistance));
  }

 private:
  static constexpr int kBits = 11;
  struct Entry {
    uint16_t position;
    uint16_t tag;
  };
  std::array<Entry, 1 << kBits> entries_{};
};

// Greedy. Only the starts of tokens are remembered: a match ends where a point of the board
// differs, so those are the very places where later matches will start.
Token* FindMatches(const char* text, size_t size, Token* out) {
  LastSeen<kMinMatch> by_4;
  LastSeen<16> by_16;
  LastSeen<48> by_48;
  for (size_t position = 0; position < size;) {
    if (uint32_t distance = by_4.Exchange(text, position)) {
      const uint32_t better = by_16.Exchange(text, position);
      const uint32_t best = by_48.Exchange(text, position);
      // Masks, since a branch here would be a toss of a coin.
      distance ^= (distance ^ better) & -uint32_t{better != 0};
      distance ^= (distance ^ best) & -uint32_t{best != 0};
      const size_t limit = std::min<size_t>(kMaxMatch, size - position);
      const size_t length =
          std::min<size_t>(MatchLength(text + position, text + position - distance), limit);
      if (length >= kMinMatch) {
        *out++ = Token::Match(length, distance);
        position += length;
        continue;
      }
    }
    *out++ = Token::Literal(text[position++]);
  }
  return out;
}

Code Join(Code first, Code second) {
  return {first.bits | second.bits << first.length, first.length + second.length};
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

Symbol SymbolOfValue(uint32_t value) {
  return value < 256 ? Symbol{value, {}} : LengthSymbol(std::max(value - 256, kMinMatch));
}

void PutTokens(std::span<const Token> tokens, std::span<const Code> values,
               std::span<const Code> distances, BitWriter& writer) {
  BitWriter out = writer;  // No store can reach a copy, so it stays in registers.
  for (const Token& token : tokens) {
    out.Put(values[token.value],
            Join(distances[token.distance_symbol], {token.extra_bits, token.extra_length}));
  }
  writer = out;
}

std::string EncodeBlock(std::span<const Token> tokens) {
  std::array<uint32_t, Token::kValues> value_counts{};
  // With a single counter, each literal of a run would wait for the one before.
  std::array<std::array<uint32_t, 4>, kDistanceSymbols + 1> partial_counts{};
  for (const Token& token : tokens) {
    ++value_counts[token.value];
    ++partial_counts[token.distance_symbol][token.value % 4];
  }
  std::array<uint32_t, kDistanceSymbols> distance_counts{};
  for (int symbol = 0; symbol < kDistanceSymbols; ++symbol) {
    for (const uint32_t count : partial_counts[symbol]) distance_counts[symbol] += count;
  }
  std::array<uint32_t, kLengthSymbols> length_counts{};
  length_counts[kEndOfBlock] = 1;
  for (int value = 0; value < Token::kValues; ++value) {
    length_counts[SymbolOfValue(value).symbol] += value_counts[value];
  }
  const std::vector<Code> lengths = HuffmanCode(length_counts);
  std::vector<Code> distances = HuffmanCode(distance_counts);
  std::array<Code, Token::kValues> values;
  for (int value = 0; value < Token::kValues; ++value) {
    const auto [symbol, extra] = SymbolOfValue(value);
    values[value] = Join(lengths[symbol], extra);
  }

  constexpr size_t kMaxTokenBytes = 6;
  constexpr size_t kMaxOtherBytes = 256;
  const auto output =
      std::make_unique_for_overwrite<char[]>(tokens.size() * kMaxTokenBytes + kMaxOtherBytes);
  BitWriter out(output.get());
  PutBlockHeader(lengths, distances, out);
  distances.emplace_back();
  PutTokens(tokens, values, distances, out);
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
  text.clear();
  for (const std::string_view record : records) text += record;
  const size_t size = text.size();
  text.append(kPadding, '\0');

  Piece piece{.plain_bytes = size, .adler32 = libdeflate_adler32(1, text.data(), size)};
  piece.digest.Add(records);
  const auto tokens = std::make_unique_for_overwrite<Token[]>(size);
  piece.deflated = EncodeBlock({tokens.get(), FindMatches(text.data(), size, tokens.get())});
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

void PieceFile::Close(bool sync_follows) {
  std::string trailer("\x03\x00", 2);  // A final block of fixed codes that holds nothing.
  AppendLittleEndian(trailer, __builtin_bswap32(adler32_));
  Write(trailer);
  if (sync_follows) file_->StartWriteback();
  file_->Close();
}

void PieceFile::Write(std::string_view bytes) {
  file_->Append(bytes);
  file_bytes_ += bytes.size();
}

}  // namespace kifumill::gather
