#pragma once

#include <string>

#include "go/game_record.h"

namespace kifumill::go {

// FF[4] in UTF-8. Names and comments are escaped, so no text can end its property.
// Bytes that are not UTF-8 become U+FFFD.
std::string FormatSgf(const GameRecord& game);

}  // namespace kifumill::go
