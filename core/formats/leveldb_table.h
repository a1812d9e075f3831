#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kifumill::core {

// A LevelDB table file, whole and in memory: the form of a checkpoint's index.
using Table = std::map<std::string, std::string>;

// Both throw an Error without a path if the entries are too many or too long.
std::string SerializeTable(const Table& table);
// Verifies the checksums.
Table ParseTable(std::string_view bytes);

}  // namespace kifumill::core
