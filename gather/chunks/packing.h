#pragma once

#include "gather/chunks/arena.h"
#include "gather/digest.h"

// Records as they wait in memory. Most of an example is planes with a byte for each bit, and 64
// such bytes fold into 8 for less than it costs to get the memory that they would fill.

namespace kifumill::gather {

struct PackedRecord {
  const char* bytes = nullptr;
  size_t plain_size = 0;
};

// Fills `packed`, which is as long as `records`.
void Pack(Records records, Arena& arena, std::span<PackedRecord> packed);

// Writes the record's plain_size bytes to `to`.
std::string_view Unpack(const PackedRecord& record, char* to);

}  // namespace kifumill::gather
