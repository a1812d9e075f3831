#include "selfplay/game.h"

#include <bit>
#include <utility>

#include <fmt/format.h>
#include <glog/logging.h>

#include "games/start.h"
#include "selfplay/rounded_policy.h"

namespace kifumill::selfplay {
namespace {

constexpr size_t kMovesInStatistics = 8;

// With one readout, Gumbel search just draws from the policy.
mcts::SearchOptions ByPolicy(const mcts::SearchOptions& search) {
  return {.algorithm = mcts::Algorithm::kGumbel,
          .readouts = 1,
          .explore = true,
          .last_temperature = search.last_temperature};
}

game::InputFormat RecordedInput(const GameOptions& options, const net::CompiledModel& model,
                                int board_size) {
  game::InputFormat input = model.input().OnBoard(board_size);
  input.features = options.record_features.value_or(input.features);
  return input;
}

}  // namespace

game::AnyPosition GameLog::FirstPosition() const {
  return games::After(input.game(), opening, komi, rules);
}

Game::Game(const GameOptions& options, const net::CompiledModel& model, const Start& start,
           float resign_threshold, SeenPositions& seen, uint64_t seed)
    : options_(options),
      search_options_(options.SearchAt(model.step())),
      seen_(seen),
      random_(seed),
      search_(*games::Setup(model.input().OnBoard(start.board_size).game()), search_options_),
      log_{Mix(random_.Next() + Fingerprint(model.name())),
           model.name(),
           RecordedInput(options, model, start.board_size),
           options.record_layout.value_or(model.layout()),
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
  // KataGo's networks learnt from deep searches, so their values are sharp already.
  log_.td_sharpness = model.is_katagos() ? 1 : options.td_sharpness;
  log_.surprise_share = options.surprise_share;
  if (options.openings && start.board_size == model.input().board_size && start.handicap == 0 &&
      start.opening.moves.empty()) {
    log_.opening = options.openings->At(0, random_.Next());
  }
  SetKomi(options.komi + options.rules.PointsForHandicap(start.handicap));
}

void Game::SetKomi(float komi) {
  log_.komi = komi;
  search_ = mcts::Search(*log_.FirstPosition(),
                         awaits_komi_ ? ByPolicy(search_options_) : search_options_);
  if (!awaits_komi_) AvoidRepeating();
}

void Game::AvoidRepeating() {
  const game::Position& position = search_.position();
  const float usual = search_options_.last_temperature;
  // Games must share their first moves, which have much noise anyway.
  if (usual == 1 || position.move_number() < position.game().width()) return;
  const uint64_t context = Fingerprint(log_.model) + std::bit_cast<uint32_t>(log_.komi);
  search_.SetLastTemperature(seen_.Visit(position, context) ? 1 : usual);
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
  const game::Position& position = search_.position();
  const game::Move move = result.move;
  if (!resigned()) {
    if (options_.verbosity > 0) LogMove(result);
    // Not on the first move: a game without one would have no examples.
    if (!log_.played_out && !resigned_at_ && !log_.turns.empty() &&
        result.value * Sign(position.to_play()) < -log_.resign_threshold) {
      return Resign();
    }
    // PUCT's shares are counts of visits, which are few and compress well as they are.
    if (search_options_.algorithm == mcts::Algorithm::kGumbel) RoundPolicy(result.policy, move);
    log_.turns.push_back({.search = std::move(result), .mover = position.to_play()});
    if (log_.full_sgf) log_.turns.back().statistics = search_.Statistics(kMovesInStatistics);
  }
  search_.Play(move);
  if (!resigned()) AvoidRepeating();

  std::optional<End> end = EndAt(position, options_.end_settled_games && !log_.played_out);
  if (!end) return;
  if (resigned()) return FinishResignedGame();

  over_ = true;
  log_.ending = end->ending;
  log_.outcome = end->result.outcome;
  log_.score = end->result.score;
  if (options_.record_ownership) log_.ownership = std::move(end->owners);
}

void Game::FinishResignedGame() {
  End end = EndOfResigned(search_.position());
  over_ = end.result.outcome == log_.outcome;
  if (over_) {
    log_.ownership = std::move(end.owners);
  } else {
    log_.ending = Ending::kPasses;
    search_ = mcts::Search(*resigned_at_.value(), search_options_);
  }
}

void Game::Resign() {
  log_.ending = Ending::kResignation;
  log_.outcome = -Sign(search_.position().to_play());
  over_ = !options_.record_ownership;
  resigned_at_.emplace(search_.position());
  search_ = mcts::Search(search_.position(), ByPolicy(search_options_));
}

void Game::LogMove(const mcts::SearchResult& result) const {
  const game::Position& position = search_.position();
  LOG(INFO) << fmt::format(
      "Game {:016x}, move {}: {} {}, value for Black {:.3f}\n{}{}", log_.id,
      position.move_number() + 1, ColorName(position.to_play()),
      position.game().MoveName(result.move), result.value,
      mcts::FormatStatistics(search_.Statistics(kMovesInStatistics), position.game()),
      options_.verbosity > 1 ? '\n' + FormatCells(position) : "");
}

}  // namespace kifumill::selfplay
