#include "play/rules_calls.h"

#include <nlohmann/json.hpp>

#include "go/handicap.h"
#include "go/replay.h"
#include "go/sgf/reader.h"
#include "go/sgf/writer.h"
#include "play/game_json.h"

namespace kifumill::play {

using nlohmann::json;

json ViewOf(const go::GameRecord& game) {
  json view = {{"game", ToJson(game)}};
  json played = json::object();
  const auto add_frame = [&](const go::Position& position) {
    json& frame = view["frames"].emplace_back(played);
    frame["stones"] = Letters(position.board().stones());
    frame["to_play"] = ColorWord(position.to_play());
  };
  const go::Position end =
      go::Replay(game, go::kAllMoves, [&](const go::Position& position, go::Move move) {
        add_frame(position);
        played = {{"move", move}, {"color", ColorWord(position.to_play())}};
      });
  add_frame(end);
  view["over"] = end.consecutive_passes() >= 2;
  return view;
}

json NewGame(const json& request) {
  go::GameRecord game = GameFrom(request.at("game"));
  const int stones = IntegerIn(request, "handicap", 0, go::MaxFixedHandicap(game.board_size));
  game.nodes.clear();
  game.komi += game.rules.PointsForHandicap(stones) - game.rules.PointsForHandicap(game.handicap);
  game.handicap = stones >= 2 ? stones : 0;
  if (stones >= 2) {
    game.nodes.push_back({.to_play = go::Color::kWhite});
    for (const go::Point point : go::FixedHandicap(game.board_size, stones)) {
      game.nodes[0].setup.push_back({go::Color::kBlack, point});
    }
  }
  return ViewOf(game);
}

json PlayMove(const json& request) {
  go::GameRecord game = GameFrom(request.at("game"));
  const go::Position position = go::Replay(game);
  const go::Move move = IntegerIn(request, "move", 0, position.pass());
  if (const go::Legality legality = position.Check(move); legality != go::Legality::kLegal) {
    Fail("{} {}", go::FormatMove(move, game.board_size), Describe(legality));
  }
  game.nodes.push_back({.move = {{position.to_play(), move}}});
  return ViewOf(game);
}

json TakeBack(const json& request) {
  go::GameRecord game = GameFrom(request.at("game"));
  const int moves = IntegerIn(request, "moves", 0, kMaxMovesOfGame);
  const go::Color to_play = go::Replay(game, moves).to_play();
  CutAfter(moves, game);
  if (go::Replay(game).to_play() != to_play) game.nodes.push_back({.to_play = to_play});
  game.result.clear();
  return ViewOf(game);
}

json Save(const json& request) { return {{"sgf", FormatSgf(GameFrom(request.at("game")))}}; }

json Open(std::string_view sgf, float komi, const go::Rules& rules) {
  go::SgfReader reader(sgf, {.komi = komi, .rules = rules});
  json view = ViewOf(reader.Next());
  view["has_more_games"] = !reader.done();
  view["has_variations"] = reader.passed_over_variations();
  return view;
}

}  // namespace kifumill::play
