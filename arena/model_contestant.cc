#include <limits>

#include "arena/contestant.h"

namespace kifumill::arena {
namespace {

class ModelContestant final : public Contestant {
 public:
  ModelContestant(const net::CompiledModel& model, const BotOptions& options, std::stop_token stop)
      : bot_(model, options, 0), options_(options), stop_(std::move(stop)) {}

  void NewGame(const go::Position& start, uint64_t seed) override {
    const go::Board& board = start.board();
    const bool is_handicap =
        start.to_play() == go::Color::kWhite && board.CountStones(go::Color::kWhite) == 0;
    bot_.SetPosition(start, is_handicap ? board.CountStones(go::Color::kBlack) : 0);
    bot_.Reseed(seed);
  }

  void Observe(go::PlayerMove move) override { bot_.Play(move.move); }

  std::optional<go::Move> TakeTurn(go::Color /*color*/) override {
    const bool is_timed = options_.cpu_seconds > 0;
    const double deadline = is_timed ? ThreadSeconds() + options_.cpu_seconds : 0;
    bot_.Think(is_timed ? std::numeric_limits<int>::max() / 2 : options_.readouts,
               [&] { return stop_.stop_requested() || (is_timed && ThreadSeconds() >= deadline); });
    const std::optional<go::Move> move = bot_.ChooseMove();
    if (move) bot_.Play(*move);
    return move;
  }

 private:
  Bot bot_;
  BotOptions options_;
  std::stop_token stop_;
};

}  // namespace

std::unique_ptr<Contestant> MakeModelContestant(const net::CompiledModel& model,
                                                const BotOptions& options,
                                                const std::stop_token& stop) {
  return std::make_unique<ModelContestant>(model, options, stop);
}

}  // namespace kifumill::arena
