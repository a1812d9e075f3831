#pragma once

// What White gets, as records state it. A wrong komi poisons the value of a whole game, so whatever
// is in doubt reads as nothing.

#include <optional>
#include <string_view>

#include "go/rules.h"

namespace kifumill::go {

// "7.5", "7,5", "6½", "6.5 points" or "none"; in words, as in "黒6目半" or "黑贴3又3/4子"; or Fox's
// hundredths, such as "750" and "375".
std::optional<float> ParseSgfKomi(std::string_view text);

// False for more points than a board has, and for a whole number if the game's result has half a
// point that no button explains. Some collections write KM[0] in every game.
bool IsPossibleKomi(float komi, std::string_view result, const Rules& rules);

}  // namespace kifumill::go
