#include "selfplay/game.h"

#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "go/pass_alive.h"

namespace kifumill::selfplay {
namespace {

constexpr size_t kMovesInStatistics = 8;

mcts::SearchOptions SearchAt(int64_t step, const GameOptions& options) {
  mcts::SearchOptions search = options.search;
  if (options.mature_step > 0 && step >= options.mature_step) {
    search.readouts *= 2;
    search.last_temperature = 0;
  }
  return search;
}

// With one readout, Gumbel search just draws from the policy.
mcts::SearchOptions ByPolicy(const mcts::SearchOptions& search) {
  return {.algorithm = mcts::Algorithm::kGumbel,
          .readouts = 1,
          .explore = true,
          .last_temperature = search.last_temperature};
}

}  // namespace

std::string_view Name(Ending ending) {
  constexpr std::array kNames = {"passes", "resignation", "move_limit", "settled"};
  return kNames[static_cast<int>(ending)];
}

Game::Game(const GameOptions& options, const net::CompiledModel& model, const Start& start,
           float resign_threshold, uint64_t seed)
    : options_(options),
      search_options_(SearchAt(model.step(), options)),
      random_(seed),
      search_(go::Position(start.board_size), search_options_),
      log_{Mix(random_.Next() + Fingerprint(model.name())),
           model.name(),
           {start.board_size, model.input().features},
           model.layout(),
           options.komi,
           start.opening,
           start.handicap,
           start.ancestry,
           options.rules},
      awaits_komi_(options.komi_spread > 0) {
  log_.holdout = random_.Chance(options.holdout_fraction);
  if (start.ancestry) log_.holdout = start.ancestry->holdout;
  log_.clean_sgf = random_.Chance(options.sgf_fraction);
  log_.full_sgf = log_.clean_sgf && options.full_sgf;
  log_.played_out = random_.Chance(options.no_resign_fraction);
  log_.resign_threshold = resign_threshold;
  log_.td_lambda = options.td_lambda;
  log_.surprise_share = options.surprise_share;
  if (options.openings && log_.input == model.input() && start.handicap == 0 &&
      start.opening.moves.empty()) {
    log_.opening = options.openings->At(0, random_.Next());
  }
  SetKomi(options.komi + options.rules.PointsForHandicap(start.handicap));
}

void Game::SetKomi(float komi) {
  log_.komi = komi;
  search_ = mcts::Search(log_.opening.End(board_size(), komi, log_.rules),
                         awaits_komi_ ? ByPolicy(search_options_) : search_options_);
}

bool Game::PlayMove() {
  mcts::SearchResult result = search_.Result(random_);
  if (std::exchange(awaits_komi_, false)) {
    SetKomi(DrawKomi(log_.komi + result.score.value_or(0), options_.komi_spread, board_size(),
                     random_));
    return false;
  }
  Play(std::move(result));
  return true;
}

void Game::Play(mcts::SearchResult result) {
  const go::Position& position = search_.position();
  const go::Move move = result.move;
  if (!resigned()) {
    if (options_.verbosity > 0) LogMove(result);
    // Not on the first move: a game without one would have no examples.
    if (!log_.played_out && !resigned_at_ && !log_.turns.empty() &&
        result.value * Sign(position.to_play()) < -log_.resign_threshold) {
      return Resign();
    }
    log_.turns.push_back({std::move(result), {}});
    if (log_.full_sgf) log_.turns.back().statistics = search_.Statistics(kMovesInStatistics);
  }
  search_.Play(move);

  const auto ending = EndingHere();
  if (!ending) return;
  if (resigned()) return FinishResignedGame();
  over_ = true;
  std::tie(log_.ending, log_.score) = *ending;
  log_.outcome = go::OutcomeOf(ending->second);
  if (!options_.record_ownership) return;
  // As the game was counted: only a settled one has its dead stones taken off.
  log_.ownership = log_.ending == Ending::kSettled ? FinalOwnership(position.board())
                                                   : AreaOwnership(position.board());
}

void Game::FinishResignedGame() {
  const go::Ownership owners = FinalOwnership(search_.position().board());
  over_ = go::OutcomeOf(go::Score(owners, search_.position().area_komi())) == log_.outcome;
  if (over_) {
    log_.ownership = owners;
  } else {
    log_.ending = Ending::kPasses;
    search_ = mcts::Search(resigned_at_.value(), search_options_);
  }
}

void Game::Resign() {
  log_.ending = Ending::kResignation;
  log_.outcome = -Sign(search_.position().to_play());
  over_ = !options_.record_ownership;
  resigned_at_ = search_.position();
  search_ = mcts::Search(search_.position(), ByPolicy(search_options_));
}

std::optional<std::pair<Ending, float>> Game::EndingHere() const {
  const go::Position& position = search_.position();
  if (position.game_over()) {
    return {
        {position.ended_by_passes() ? Ending::kPasses : Ending::kMoveLimit, go::Score(position)}};
  }
  if (options_.end_settled_games && !log_.played_out &&
      position.move_number() > position.pass() / 2) {
    const auto score = SettledScore(position);
    if (score) return {{Ending::kSettled, *score}};
  }
  return std::nullopt;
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
