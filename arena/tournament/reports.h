#pragma once

#include "arena/tournament/tournament.h"

namespace kifumill::arena {

// For people, without a last line end.
std::string FormatTable(std::span<const Standing> standings);

std::string FormatCsv(std::span<const Standing> standings);

// An SVG of strength against training time: a curve for each run, and a level for each other
// player.
std::string DrawStrength(std::span<const Standing> standings);

}  // namespace kifumill::arena
