#pragma once

#include "arena/contestant.h"
#include "go/game_record.h"

namespace kifumill::arena {

struct Verdict {
  go::GameRecord record;
  float outcome = 0;  // For Black.
  // If a contestant broke down or broke the rules, the game is void.
  std::optional<go::Color> at_fault = std::nullopt;
  std::string fault = {};
};

// Gives the contestant of a colour. It may throw, which is that contestant's fault.
using Seating = std::function<Contestant&(go::Color)>;

// Plays one game from `start`, beginning with the moves of `opening`, and counts it as the stones
// stand. After `stop` the verdict means nothing.
Verdict RefereeGame(const Seating& seat, const go::Position& start,
                    std::span<const go::Move> opening, uint64_t seed, const std::stop_token& stop);

}  // namespace kifumill::arena
