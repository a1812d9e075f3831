#include "play/thinker.h"

#include <algorithm>

#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "arena/ending/count.h"
#include "arena/ending/forecast.h"
#include "go/handicap.h"
#include "go/replay.h"
#include "play/game_json.h"
#include "play/rules_calls.h"

namespace kifumill::play {
namespace {

using nlohmann::json;

double ChanceOf(float value) { return (value + 1) / 2; }

std::vector<go::Point> PointsIn(const json& list, const go::Board& board) {
  std::vector<go::Point> points;
  for (go::Point point = 0; point < board.points(); ++point) {
    if (std::ranges::count(list, json(point)) > 0) points.push_back(point);
  }
  return points;
}

std::vector<go::Point> WithChainToggled(const json& request, const go::Board& board) {
  const go::Point toggled = IntegerIn(request, "toggle", 0, board.points() - 1);
  const std::vector<go::Point> chain =
      board.at(toggled) == go::Color::kEmpty ? std::vector<go::Point>() : ChainAt(board, toggled);
  std::vector<go::Point> dead;
  for (go::Point point = 0; point < board.points(); ++point) {
    const bool was_dead = std::ranges::count(request.at("dead"), json(point)) > 0;
    if (was_dead != (std::ranges::count(chain, point) > 0)) dead.push_back(point);
  }
  return dead;
}

}  // namespace

Thinker::Thinker(store::ModelFollower models, const arena::BotOptions& options,
                 const go::Rules& rules, uint64_t seed, std::stop_token stop)
    : models_(std::move(models)),
      options_(options),
      rules_(rules),
      seeds_(seed),
      stop_(std::move(stop)) {}

json Thinker::Describe(const json& /*request*/) {
  if (models_.Refresh()) {
    LOG(INFO) << "Playing with " << models_.model()->Describe();
    bot_.reset();
  }
  const net::CompiledModel& model = *models_.model();
  const bool fits_all = model.fits_other_boards();
  json boards = json::array();
  for (int size = go::kMinBoardSize; size <= go::kMaxBoardSize; ++size) {
    if (!fits_all && size != model.input().board_size) continue;
    boards.push_back({{"size", size},
                      {"max_handicap", go::MaxFixedHandicap(size)},
                      {"nearest_learnt", model.NearestLearntBoard(size)}});
  }
  return {{"name", model.name()},
          {"size", model.input().board_size},
          {"komi", model.komi().value_or(go::kDefaultKomi)},
          {"any_komi", IsForAnyGame(model.input().features)},
          {"rules", Name(rules_)},
          {"rule_sets", go::RuleSetNames()},
          {"boards", boards}};
}

json Thinker::Reply(const json& request) {
  go::GameRecord game = GameFrom(request.at("game"));
  const go::Position position = go::Replay(game);
  const go::Color color = position.to_play();
  if (const auto move = Search(position, request).ChooseMove()) {
    game.nodes.push_back({.move = {{color, *move}}});
  } else {
    game.result = color == go::Color::kBlack ? "W+R" : "B+R";
  }
  return ViewOf(game);
}

json Thinker::Judge(const json& request) {
  constexpr size_t kMovesShown = 5;
  constexpr int kPlayouts = 32;
  const go::Position position =
      go::Replay(GameFrom(request.at("game")), IntegerIn(request, "moves", 0, kMaxMovesOfGame));
  arena::Bot& bot = Search(position, request);
  json judgment = {{"black_chance", ChanceOf(bot.search().Result(seeds_).value)},
                   {"best", json::array()}};
  for (const mcts::MoveStatistics& move : bot.search().Statistics(kMovesShown)) {
    judgment["best"].push_back(
        {{"move", move.move}, {"chance", ChanceOf(move.value)}, {"visits", move.visits}});
  }
  if (!request.value("territory", false)) return judgment;
  arena::Forecast forecast(bot.search(), bot.evaluator());
  forecast.Complete(kPlayouts);
  judgment["score"] = forecast.score();
  for (go::Point point = 0; point < position.pass(); ++point) {
    judgment["ownership"].push_back(forecast.ownership(point));
  }
  return judgment;
}

json Thinker::Count(const json& request) {
  arena::Bot& bot = BotAt(go::Replay(GameFrom(request.at("game"))));
  const go::Position& position = bot.position();
  const arena::Count count =
      request.contains("toggle")
          ? arena::CountWithout(WithChainToggled(request, position.board()),
                                PointsIn(request.value("seki", json::array()), position.board()),
                                position)
          : arena::Judge(position, bot.evaluator());
  return {{"dead", count.dead},
          {"seki", count.in_seki},
          {"is_plain_area", position.rules().CountsLike({})},
          {"komi", position.komi()},
          {"owners", Letters(std::span(count.owners).first(position.pass()))},
          {"result", go::FormatScore(count.score)}};
}

arena::Bot& Thinker::BotAt(go::Position position) {
  if (!bot_ || bot_->position().size() != position.size()) {
    const auto model = models_.model()->OnBoard(position.size());
    model->WarnIfTrainedOnOther(position.size());
    bot_.emplace(*model, options_, seeds_.Next());
    bot_->SetManner(arena::Manner::kCourteous);
  }
  position.LiftMoveLimit();
  bot_->SetPosition(position);
  return *bot_;
}

arena::Bot& Thinker::Search(const go::Position& position, const json& request) {
  const int readouts = IntegerIn(request, "readouts", 1, kMaxReadouts);
  arena::Bot& bot = BotAt(position);
  bot.Think(readouts, [&] { return stop_.stop_requested(); });
  return bot;
}

}  // namespace kifumill::play
