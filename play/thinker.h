#pragma once

#include <stop_token>

#include <nlohmann/json_fwd.hpp>

#include "arena/bot.h"
#include "store/models.h"

namespace kifumill::play {

inline constexpr int kMaxReadouts = 20'000;

// The page's calls that need the network. They throw as those of rules_calls.h do. One thread at a
// time.
class Thinker {
 public:
  // Once `stop` comes, searches end at once.
  Thinker(store::ModelFollower models, const arena::BotOptions& options, const go::Rules& rules,
          uint64_t seed, std::stop_token stop);

  // What the model can play. It first takes up a newer one, which thus never comes in mid-game.
  nlohmann::json Describe(const nlohmann::json& request);
  // The game after the model's move or resignation.
  nlohmann::json Reply(const nlohmann::json& request);
  // The winning chance and the best moves after so many moves, and on request the territory.
  nlohmann::json Judge(const nlohmann::json& request);
  // With the dead stones that the model sees, or those of the request with one chain toggled.
  nlohmann::json Count(const nlohmann::json& request);

 private:
  arena::Bot& BotAt(go::Position position);
  arena::Bot& Search(const go::Position& position, const nlohmann::json& request);

  store::ModelFollower models_;
  const arena::BotOptions options_;
  const go::Rules rules_;
  Random seeds_;
  const std::stop_token stop_;
  std::optional<arena::Bot> bot_;  // For the last board that was asked for.
};

}  // namespace kifumill::play
