#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/random.h"
#include "preprocessing/record_format.h"

namespace kifumill::gather {

// Gather moves records with their TFRecord framing on, so their checksums go from the worker to
// the trainer untouched.
using preprocessing::Records;

// Stands for a multiset of records: equal however they are ordered or split among files. Ledgers
// store it, so the formula is fixed.
struct Digest {
  int64_t examples = 0;
  uint64_t sum = 0;

  void Add(Records records) {
    for (const std::string_view record : records) {
      const auto checksum = LoadLittleEndian<uint32_t>(&record[record.size() - sizeof(uint32_t)]);
      sum += Mix(uint64_t{record.size()} << 32 | checksum);
    }
    examples += std::ssize(records);
  }

  Digest& operator+=(const Digest& other) {
    examples += other.examples;
    sum += other.sum;
    return *this;
  }

  bool operator==(const Digest&) const = default;
};

}  // namespace kifumill::gather
