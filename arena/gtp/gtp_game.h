#pragma once

#include "arena/bot.h"
#include "go/game_record.h"

namespace kifumill::arena {

// The game that a GTP controller sets up and plays, with a bot that follows it. Errors are worded
// as GTP's replies, and leave the game as it was.
class GtpGame {
 public:
  // `model` must outlive it.
  GtpGame(const net::CompiledModel& model, const BotOptions& options, float komi, uint64_t seed);

  Bot& bot() { return *bot_; }
  const go::Position& position() const { return bot_->position(); }
  const go::GameRecord& record() const { return record_; }
  int size() const { return record_.board_size; }

  void Clear(int board_size);
  void SetKomi(float komi);
  // Some rules give White a point for each handicap stone beyond the first few. Empty gives none.
  void SetUnpaidHandicap(std::optional<int> stones);
  void PutHandicap(const std::vector<go::Point>& points);
  // The file's first game, up to so many moves. One that states no komi keeps ours.
  void Load(const Path& file, int moves);

  void CheckRoomForMove() const;
  // It may repeat a position, since other rules allow that and the controller is the referee.
  void Play(go::PlayerMove move);
  void Undo();
  void GiveTurnTo(go::Color color);

 private:
  void UseBoard(int board_size);
  // Sets the bot's position from the record. It is the turn of `to_play`, if that is given.
  void Replay(std::optional<go::Color> to_play = {});

  const net::CompiledModel& model_;
  const BotOptions options_;
  const uint64_t seed_;
  std::optional<Bot> bot_;
  go::GameRecord record_;
  std::optional<int> unpaid_handicap_;
};

}  // namespace kifumill::arena
