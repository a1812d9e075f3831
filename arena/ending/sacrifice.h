#pragma once

#include <optional>

#include "go/board.h"

// A big eye that can be killed looks like a seki: whoever fills a liberty is in atari. Only reading
// tells them apart, and the fight is small enough to read to its end.

namespace kifumill::arena {

struct Kill {
  go::Point sacrifice;  // The first move.
  go::Point victim;     // A stone of the chain that dies.
};

// Who wins a ko on the way. Once a game is played out, the defender has no threats left.
enum class KoThreats { kNone, kDefenders };

// A self-atari with which `attacker` captures a larger chain beside it, whatever the defence.
std::optional<Kill> FindKillingSacrifice(const go::Board& board, go::Color attacker,
                                         KoThreats threats);

}  // namespace kifumill::arena
