#pragma once

#include <nlohmann/json_fwd.hpp>

#include "go/game_record.h"

// The page's calls that need only the rules. They throw an Error that is worded for the player, or
// nlohmann's for a request that the page would never send.

namespace kifumill::play {

// The game, with a frame for its start and for each move. All calls but Save answer with one.
nlohmann::json ViewOf(const go::GameRecord& game);

nlohmann::json NewGame(const nlohmann::json& request);
nlohmann::json PlayMove(const nlohmann::json& request);
nlohmann::json TakeBack(const nlohmann::json& request);
nlohmann::json Save(const nlohmann::json& request);
// The first game of a file. One that states no komi or no rules gets these.
nlohmann::json Open(std::string_view sgf, float komi, const go::Rules& rules);

}  // namespace kifumill::play
