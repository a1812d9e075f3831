#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kifumill::gather {

inline constexpr int kMaxCodeLength = 15;

// Bits in the order that DEFLATE sends them: the lowest first.
struct Code {
  uint32_t bits = 0;
  uint32_t length = 0;
};

// The canonical code (RFC 1951, 3.2.2) for symbols that occur `counts` times. It is complete, as
// decoders demand, even if fewer than two symbols occur.
std::vector<Code> HuffmanCode(std::span<const uint32_t> counts);

// The canonical code with these lengths; 0 marks an unused symbol.
std::vector<Code> CanonicalCode(std::span<const int> lengths);

}  // namespace kifumill::gather
