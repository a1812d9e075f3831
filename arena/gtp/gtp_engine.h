#pragma once

#include <map>

#include "arena/bot.h"
#include "arena/gtp/game_clock.h"
#include "arena/gtp/gtp_syntax.h"
#include "base/clock.h"
#include "go/game_record.h"

namespace kifumill::arena {

struct GtpOptions {
  BotOptions bot = {};
  // Under a time limit, think for as long as the clock allows, whatever bot.readouts says.
  bool clock_decides = true;
  float komi = go::kDefaultKomi;
  uint64_t seed = 0;
};

// The engine's end of the Go Text Protocol, version 2.
class GtpEngine {
 public:
  struct Channel {
    std::function<void(std::string_view)> write;
    // Whether another command has come, waiting that long for one. Analysis runs until then.
    std::function<bool(Seconds)> has_input;
  };

  GtpEngine(const net::CompiledModel& model, const GtpOptions& options, Channel channel);

  // Answers one line, whatever it holds. False after "quit".
  bool Execute(std::string_view line);

 private:
  using Handler = std::function<std::string(GtpEngine&, const GtpRequest&)>;
  static const std::map<std::string, Handler>& Commands();

  std::string SetBoardSize(const GtpRequest& request);
  std::string ClearBoard(const GtpRequest& request);
  std::string SetKomi(const GtpRequest& request);
  std::string Play(const GtpRequest& request);
  std::string Undo(const GtpRequest& request);
  std::string FinalScore(const GtpRequest& request);
  std::string FinalStatusList(const GtpRequest& request);
  std::string LoadSgf(const GtpRequest& request);
  std::string PlaceHandicap(const GtpRequest& request, bool free);
  std::string SetFreeHandicap(const GtpRequest& request);
  std::string SetTime(const GtpRequest& request);
  std::string SetTimeLeft(const GtpRequest& request);
  std::string Analyze(const GtpRequest& request, bool then_move);

  // Thinks, plays, and returns the move's text. Calls `meanwhile` as it thinks.
  std::string Generate(go::Color color, bool clean_up, const std::function<void()>& meanwhile = {});
  void CheckRoomForMove() const;
  void PlayMove(go::PlayerMove move);
  void GiveTurnTo(go::Color color);
  void PutHandicap(const std::vector<go::Point>& points);
  // Sets the bot's position from game_.
  void Replay();
  GameClock& ClockOf(go::Color color) { return clocks_[color == go::Color::kWhite]; }

  const GtpOptions options_;
  const net::CompiledModel& model_;
  Channel channel_;
  Bot bot_;
  go::GameRecord game_;
  std::array<GameClock, 2> clocks_;
  bool streaming_ = false;  // The reply's first line has gone out already.
};

}  // namespace kifumill::arena
