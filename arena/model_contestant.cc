#include "arena/contestant.h"

namespace kifumill::arena {
namespace {

class ModelContestant final : public Contestant {
 public:
  ModelContestant(const net::CompiledModel& model, const BotOptions& options, std::stop_token stop)
      : bot_(model, options, 0), readouts_(options.readouts), stop_(std::move(stop)) {}

  void NewGame(const go::Position& start, uint64_t seed) override {
    bot_.SetPosition(start);
    bot_.Reseed(seed);
  }

  void Observe(go::PlayerMove move) override { bot_.Play(move.move); }

  std::optional<go::Move> TakeTurn(go::Color /*color*/) override {
    bot_.Think(readouts_, [&] { return stop_.stop_requested(); });
    const std::optional<go::Move> move = bot_.ChooseMove();
    if (move) bot_.Play(*move);
    return move;
  }

 private:
  Bot bot_;
  int readouts_;
  std::stop_token stop_;
};

}  // namespace

std::unique_ptr<Contestant> MakeModelContestant(const net::CompiledModel& model,
                                                const BotOptions& options,
                                                const std::stop_token& stop) {
  return std::make_unique<ModelContestant>(model, options, stop);
}

}  // namespace kifumill::arena
