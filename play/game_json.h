#pragma once

#include <span>

#include <nlohmann/json_fwd.hpp>

#include "go/game_record.h"

// The page holds its game, and sends it with each request. So the server remembers nothing, and
// neither a second tab nor a restart disturbs a game.

namespace kifumill::play {

inline constexpr int kMaxMovesOfGame = 2000;

// Both throw an Error for a game that is beyond the limits. GameFrom checks that all points are on
// the board, but only go::Replay finds whether the moves are legal.
go::GameRecord GameFrom(const nlohmann::json& json);
nlohmann::json ToJson(const go::GameRecord& game);

// The whole number under `key`. Throws an Error unless it is from `least` to `most`.
int IntegerIn(const nlohmann::json& json, const char* key, int least, int most);

// "black", "white" or "empty".
std::string ColorWord(go::Color color);
// A letter for each point: "b", "w" or ".".
std::string Letters(std::span<const go::Color> points);

}  // namespace kifumill::play
