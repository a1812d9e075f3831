#include "play/game_json.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace kifumill::play {
namespace {

using go::Color;
using nlohmann::json;

Color ColorFrom(const json& word, bool may_be_empty) {
  for (const Color color : {Color::kBlack, Color::kWhite, Color::kEmpty}) {
    if (word == ColorWord(color) && (may_be_empty || color != Color::kEmpty)) return color;
  }
  Fail("a colour must be black or white");
}

json StoneToJson(const go::PlayerMove& stone) {
  return {{"color", ColorWord(stone.color)}, {"point", stone.move}};
}

void CheckLength(size_t nodes) {
  if (nodes > kMaxMovesOfGame) Fail("the game is over the limit of {} moves", kMaxMovesOfGame);
}

}  // namespace

int IntegerIn(const json& json, const char* key, int least, int most) {
  const auto& number = json.at(key);
  if (!number.is_number_integer() || number.get<double>() < least || number.get<double>() > most) {
    Fail("{} must be a whole number from {} to {}", key, least, most);
  }
  return number;
}

std::string ColorWord(Color color) {
  return color == Color::kBlack ? "black" : color == Color::kWhite ? "white" : "empty";
}

std::string Letters(std::span<const Color> points) {
  std::string letters;
  for (const Color color : points) letters += ".bw"[static_cast<int>(color)];
  return letters;
}

go::GameRecord GameFrom(const json& json) {
  const double komi = json.at("komi");
  if (std::abs(komi) > go::kMaxPoints) Fail("komi must be from -{0} to {0}", go::kMaxPoints);
  go::GameRecord game = {
      .board_size = IntegerIn(json, "size", go::kMinBoardSize, go::kMaxBoardSize),
      .komi = static_cast<float>(komi),
      .black = json.value("black", ""),
      .white = json.value("white", ""),
      .name = json.value("name", ""),
      .result = json.value("result", ""),
      .comment = json.value("comment", ""),
      .rules = go::ParseRules(json.value("rules", "default"))};
  if (json.contains("handicap")) game.handicap = IntegerIn(json, "handicap", 0, go::kMaxPoints);
  game.komi += game.rules.PointsForHandicap(game.handicap);
  const go::Move pass = go::PassMove(game.board_size);
  CheckLength(json.at("nodes").size());
  for (const auto& from : json.at("nodes")) {
    go::RecordNode node = {.comment = from.value("comment", "")};
    if (from.contains("setup")) {
      for (const auto& stone : from.at("setup")) {
        node.setup.push_back(
            {ColorFrom(stone.at("color"), true), IntegerIn(stone, "point", 0, pass - 1)});
      }
    }
    if (from.contains("move")) {
      const auto& move = from.at("move");
      node.move = {ColorFrom(move.at("color"), false), IntegerIn(move, "point", 0, pass)};
    }
    if (from.contains("to_play")) node.to_play = ColorFrom(from.at("to_play"), false);
    game.nodes.push_back(std::move(node));
  }
  return game;
}

json ToJson(const go::GameRecord& game) {
  CheckLength(game.nodes.size());
  json nodes = json::array();
  for (const go::RecordNode& node : game.nodes) {
    json& to = nodes.emplace_back(json::object());
    for (const go::PlayerMove& stone : node.setup) to["setup"].push_back(StoneToJson(stone));
    if (node.move) to["move"] = StoneToJson(*node.move);
    if (node.to_play) to["to_play"] = ColorWord(*node.to_play);
    if (!node.comment.empty()) to["comment"] = node.comment;
  }
  return {{"size", game.board_size},
          {"komi", game.komi - game.rules.PointsForHandicap(game.handicap)},
          {"black", game.black},
          {"white", game.white},
          {"name", game.name},
          {"result", game.result},
          {"comment", game.comment},
          {"nodes", nodes},
          {"rules", Name(game.rules)},
          {"handicap", game.handicap}};
}

}  // namespace kifumill::play
