#include "selfplay/game.h"

#include <fmt/core.h>
#include <glog/logging.h>

#include "go/pass_alive.h"

namespace kifumill::selfplay {
namespace {

constexpr size_t kMovesInStatistics = 8;

}  // namespace

std::string_view Name(Ending ending) {
  constexpr std::array kNames = {"passes", "resignation", "move_limit", "settled"};
  return kNames[static_cast<int>(ending)];
}

Game::Game(const GameOptions& options, const net::CompiledModel& model, float resign_threshold,
           uint64_t seed)
    : options_(options),
      random_(seed),
      search_(go::Position(model.input().board_size, options.komi), options.search),
      log_{random_.Next(), model.name(), model.input(), model.layout(), options.komi} {
  log_.holdout = random_.Chance(options.holdout_fraction);
  log_.clean_sgf = random_.Chance(options.sgf_fraction);
  log_.full_sgf = log_.clean_sgf && options.full_sgf;
  log_.played_out = random_.Chance(options.no_resign_fraction);
  log_.resign_threshold = resign_threshold;
}

void Game::PlayMove() {
  const go::Position& position = search_.position();
  mcts::SearchResult result = search_.Result(random_);
  if (options_.verbosity > 0) LogMove(result);

  // Not on the first move: a game without one would have no examples.
  const float sign = Sign(position.to_play());
  if (!log_.played_out && position.move_number() > 0 &&
      result.value * sign < -log_.resign_threshold) {
    return End(Ending::kResignation, -sign, 0);
  }
  log_.turns.push_back({std::move(result), {}});
  if (log_.full_sgf) log_.turns.back().statistics = search_.Statistics(kMovesInStatistics);
  search_.Play(log_.turns.back().search.move);

  if (position.game_over()) {
    const float score = AreaScore(position.board(), position.komi());
    End(position.consecutive_passes() >= 2 ? Ending::kPasses : Ending::kMoveLimit,
        go::OutcomeOf(score), score);
  } else if (options_.end_settled_games && !log_.played_out &&
             position.move_number() > position.pass() / 2) {
    if (const auto score = SettledScore(position.board(), position.komi())) {
      End(Ending::kSettled, go::OutcomeOf(*score), *score);
    }
  }
}

void Game::End(Ending ending, float outcome, float score) {
  log_.ending = ending;
  log_.outcome = outcome;
  log_.score = score;
  over_ = true;
}

void Game::LogMove(const mcts::SearchResult& result) const {
  const go::Position& position = search_.position();
  LOG(INFO) << fmt::format(
      "Game {:016x}, move {}: {} {}, value for Black {:.3f}\n{}{}", log_.id,
      position.move_number() + 1, ColorName(position.to_play()),
      go::FormatMove(result.move, position.size()), result.value,
      mcts::FormatStatistics(search_.Statistics(kMovesInStatistics), position.size()),
      options_.verbosity > 1 ? '\n' + FormatBoard(position.board()) : "");
}

}  // namespace kifumill::selfplay
