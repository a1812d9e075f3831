#include "arena/gtp/gtp_engine.h"

#include <algorithm>

#include <fmt/ranges.h>
#include <cmath>

#include <fmt/format.h>

#include "arena/gtp/handicap.h"
#include "arena/gtp/line_reader.h"
#include "base/text.h"
#include "go/replay.h"
#include "go/scoring.h"
#include "go/sgf/reader.h"

namespace kifumill::arena {
namespace {

// Far beyond any real game; undo replays them all.
constexpr size_t kMaxGtpMoves = 10'000;
// Visits are counted in floats, which are exact up to here.
constexpr int kUnlimitedReadouts = 1 << 24;

// Leela Zero's format, with fractions in ten-thousandths.
std::string AnalysisLine(const mcts::Search& search) {
  constexpr size_t kMaxMovesShown = 30;
  const int size = search.position().size();
  std::string line;
  int order = 0;
  for (const mcts::MoveStatistics& move : search.Statistics(kMaxMovesShown)) {
    const double win_rate = (move.value + 1) / 2;
    const double lower_bound = std::max(win_rate - 1 / std::sqrt(move.visits), 0.0);
    line +=
        fmt::format("{}info move {} visits {} winrate {:.0f} prior {:.0f} lcb {:.0f} order {} pv",
                    line.empty() ? "" : " ", go::FormatMove(move.move, size), move.visits,
                    1e4 * win_rate, 1e4 * move.prior, 1e4 * lower_bound, order++);
    for (const go::Move step : move.variation) line += ' ' + go::FormatMove(step, size);
  }
  return line.empty() ? line : line + '\n';
}

}  // namespace

GtpEngine::GtpEngine(const net::CompiledModel& model, const GtpOptions& options, Channel channel)
    : options_(options),
      model_(model),
      channel_(std::move(channel)),
      bot_(model, options.bot, options.seed),
      game_{model.input().board_size, options.komi} {
  Replay();
}

const std::map<std::string, GtpEngine::Handler>& GtpEngine::Commands() {
  using Request = const GtpRequest&;
  const auto says = [](const std::string& text) {
    return [=](GtpEngine&, Request) { return text; };
  };
  static const std::map<std::string, Handler> kCommands = {
      {"protocol_version", says("2")},
      {"name", says("kifumill")},
      {"version", says(KIFUMILL_VERSION)},
      {"quit", says("")},
      {"known_command",
       [](GtpEngine&, Request r) { return Commands().contains(r.Word(0)) ? "true" : "false"; }},
      {"list_commands",
       [](GtpEngine&, Request) {
         std::string names;
         for (const auto& [name, handler] : Commands()) names += (names.empty() ? "" : "\n") + name;
         return names;
       }},
      {"boardsize", &GtpEngine::SetBoardSize},
      {"clear_board", &GtpEngine::ClearBoard},
      {"komi", &GtpEngine::SetKomi},
      {"play", &GtpEngine::Play},
      {"undo", &GtpEngine::Undo},
      {"loadsgf", &GtpEngine::LoadSgf},
      {"genmove", [](GtpEngine& e, Request r) { return e.Generate(r.Color(0), false); }},
      {"kgs-genmove_cleanup", [](GtpEngine& e, Request r) { return e.Generate(r.Color(0), true); }},
      {"showboard",
       [](GtpEngine& e, Request) { return '\n' + FormatBoard(e.bot_.position().board()); }},
      {"final_score", &GtpEngine::FinalScore},
      {"final_status_list", &GtpEngine::FinalStatusList},
      {"fixed_handicap", [](GtpEngine& e, Request r) { return e.PlaceHandicap(r, false); }},
      {"place_free_handicap", [](GtpEngine& e, Request r) { return e.PlaceHandicap(r, true); }},
      {"set_free_handicap", &GtpEngine::SetFreeHandicap},
      {"time_settings", &GtpEngine::SetTime},
      {"time_left", &GtpEngine::SetTimeLeft},
      {"lz-analyze", [](GtpEngine& e, Request r) { return e.Analyze(r, false); }},
      {"lz-genmove_analyze", [](GtpEngine& e, Request r) { return e.Analyze(r, true); }},
  };
  return kCommands;
}

bool GtpEngine::Execute(std::string_view line) {
  const GtpRequest request(line.substr(0, kMaxGtpLineBytes));
  if (request.is_blank()) return true;
  streaming_ = false;
  try {
    if (line.size() > kMaxGtpLineBytes) Fail("the line is longer than {} bytes", kMaxGtpLineBytes);
    const auto command = Commands().find(request.command());
    if (command == Commands().end()) Fail("unknown command");
    const std::string reply = command->second(*this, request);
    channel_.write(streaming_ ? reply + '\n' : fmt::format("={} {}\n\n", request.id(), reply));
    return request.command() != "quit";
  } catch (const Error& error) {
    std::string message = error.what();
    std::ranges::replace(message, '\n', ' ');
    channel_.write(streaming_ ? "\n" : fmt::format("?{} {}\n\n", request.id(), message));
    return true;
  }
}

std::string GtpEngine::SetBoardSize(const GtpRequest& request) {
  if (request.Integer(0) != game_.board_size) Fail("unacceptable size");
  return ClearBoard(request);
}

std::string GtpEngine::ClearBoard(const GtpRequest& /*request*/) {
  game_.nodes.clear();
  for (GameClock& clock : clocks_) clock.Restart();
  Replay();
  return "";
}

std::string GtpEngine::SetKomi(const GtpRequest& request) {
  game_.komi = static_cast<float>(std::clamp(request.Number(0), -1e6, 1e6));
  model_.WarnIfTrainedAtOther(game_.komi);
  const go::Color to_play = bot_.position().to_play();
  Replay();
  GiveTurnTo(to_play);
  return "";
}

std::string GtpEngine::Play(const GtpRequest& request) {
  const go::PlayerMove move = {request.Color(0), request.Move(1, game_.board_size)};
  go::Position position = bot_.position();
  position.set_to_play(move.color);
  // Other rules allow a position to repeat, and the controller is the referee.
  const go::Legality legality = position.Check(move.move);
  if (legality == go::Legality::kOccupied || legality == go::Legality::kSuicide)
    Fail("illegal move");
  PlayMove(move);
  return "";
}

std::string GtpEngine::Undo(const GtpRequest& /*request*/) {
  if (game_.nodes.empty() || !game_.nodes.back().move) Fail("cannot undo");
  const go::Color mover = game_.nodes.back().move->color;
  game_.nodes.back().move.reset();
  if (game_.nodes.back().setup.empty()) game_.nodes.pop_back();
  Replay();
  GiveTurnTo(mover);
  return "";
}

std::string GtpEngine::FinalScore(const GtpRequest& /*request*/) {
  // Before anyone has passed, it is too early to call a stone dead.
  const bool is_ending = bot_.position().consecutive_passes() > 0;
  return go::FormatScore(
      ScoreWithout(is_ending ? bot_.DeadStones() : std::vector<go::Point>(), bot_.position()));
}

std::string GtpEngine::FinalStatusList(const GtpRequest& request) {
  const std::string status = Lowercase(request.Word(0));
  if (status == "seki") return "";
  if (status != "dead" && status != "alive") Fail("the status must be alive, dead or seki");
  const std::vector<go::Point> dead = bot_.DeadStones();
  const go::Board& board = bot_.position().board();
  std::vector<std::string> stones;
  for (go::Point point = 0; point < board.points(); ++point) {
    if (board.at(point) != go::Color::kEmpty &&
        std::ranges::binary_search(dead, point) == (status == "dead")) {
      stones.push_back(go::FormatMove(point, board.size()));
    }
  }
  return fmt::format("{}", fmt::join(stones, " "));
}

std::string GtpEngine::LoadSgf(const GtpRequest& request) {
  const std::string& path = request.Word(0);
  const int moves = request.size() > 1 ? std::max(request.Integer(1) - 1, 0) : go::kAllMoves;
  try {
    // A pipe or a terminal could keep the engine waiting for ever.
    std::error_code missing;
    if (!std::filesystem::is_regular_file(path, missing)) Fail("{} is not a file", path);
    go::GameRecord game = go::ReadSgfFile(path, {.komi = game_.komi});
    if (game.board_size != game_.board_size) {
      Fail("the board size is {}, and the model's {}", game.board_size, game_.board_size);
    }
    const go::Position position = go::Replay(game, moves);
    std::erase_if(game.nodes,
                  [](const go::RecordNode& node) { return !node.move && node.setup.empty(); });
    int seen = 0;
    const auto is_beyond = [&](const go::RecordNode& node) { return node.move && seen++ == moves; };
    auto end = std::ranges::find_if(game.nodes, is_beyond);
    if (end != game.nodes.end() && !end->setup.empty()) (end++)->move.reset();
    game.nodes.erase(end, game.nodes.end());
    game_ = std::move(game);
    bot_.SetPosition(position);
    return "";
  } catch (const Error& error) {
    Fail("cannot load file: {}", error.what());
  }
}

std::string GtpEngine::PlaceHandicap(const GtpRequest& request, bool free) {
  const int size = game_.board_size;
  const int wanted = request.Integer(0);
  // An engine may place fewer free stones than it is asked for.
  const int stones = free ? std::min(wanted, MaxFixedHandicap(size)) : wanted;
  if (stones < 2 || stones > MaxFixedHandicap(size) || wanted >= size * size)
    Fail("invalid number of stones");
  const std::vector<go::Point> points = FixedHandicap(size, stones);
  PutHandicap(points);
  std::string reply;
  for (const go::Point point : points)
    reply += (reply.empty() ? "" : " ") + go::FormatMove(point, size);
  return reply;
}

std::string GtpEngine::SetFreeHandicap(const GtpRequest& request) {
  const go::Move pass = bot_.position().pass();
  std::vector<go::Point> points;
  for (size_t i = 0; i < request.size(); ++i) {
    const go::Move move = request.Move(i, game_.board_size);
    if (move == pass || std::ranges::count(points, move) > 0) Fail("bad vertex list");
    points.push_back(move);
  }
  if (points.size() < 2 || std::ssize(points) >= pass) Fail("bad vertex list");
  PutHandicap(points);
  return "";
}

std::string GtpEngine::SetTime(const GtpRequest& request) {
  clocks_.fill(GameClock(request.Number(0), request.Number(1), request.Integer(2)));
  return "";
}

std::string GtpEngine::SetTimeLeft(const GtpRequest& request) {
  ClockOf(request.Color(0)).Set(request.Number(1), request.Integer(2));
  return "";
}

// Arguments: an optional colour, then the centiseconds between lines, perhaps after "interval".
std::string GtpEngine::Analyze(const GtpRequest& request, bool then_move) {
  size_t next = 0;
  const bool names_color = request.size() > 0 && ParseColor(request.Word(0));
  const go::Color color = names_color ? request.Color(next++) : bot_.position().to_play();
  if (next < request.size() && request.Word(next) == "interval") ++next;
  const double interval = std::max(next < request.size() ? request.Integer(next) : 100, 1) / 100.0;
  // Once the reply has begun, it cannot report an error.
  if (then_move) CheckRoomForMove();

  streaming_ = true;
  channel_.write(fmt::format("={}\n", request.id()));
  Stopwatch since_line;
  const auto report = [&] {
    if (since_line.seconds() < interval) return;
    channel_.write(AnalysisLine(bot_.search()));
    since_line.Lap();
  };
  if (then_move) return fmt::format("play {}\n", Generate(color, false, report));

  GiveTurnTo(color);
  bot_.Think(kUnlimitedReadouts, [&] {
    report();
    return bot_.search().readouts() > 0 && channel_.has_input(Seconds(0));
  });
  do {
    channel_.write(AnalysisLine(bot_.search()));
  } while (!channel_.has_input(Seconds(interval)));
  return "";
}

std::string GtpEngine::Generate(go::Color color, bool clean_up,
                                const std::function<void()>& meanwhile) {
  const Stopwatch clock;
  GiveTurnTo(color);
  const std::optional<double> budget = ClockOf(color).Budget(bot_.position());
  bot_.Think(budget && options_.clock_decides ? kUnlimitedReadouts : options_.bot.readouts, [&] {
    if (meanwhile) meanwhile();
    return budget && clock.seconds() > *budget;
  });
  const std::optional<go::Move> move = bot_.ChooseMove(clean_up);
  if (move) PlayMove({color, *move});
  ClockOf(color).Spend(clock.seconds());
  return move ? go::FormatMove(*move, game_.board_size) : "resign";
}

void GtpEngine::CheckRoomForMove() const {
  if (game_.nodes.size() >= kMaxGtpMoves)
    Fail("the game is over the limit of {} moves", kMaxGtpMoves);
}

void GtpEngine::PlayMove(go::PlayerMove move) {
  CheckRoomForMove();
  GiveTurnTo(move.color);
  bot_.Play(move.move);
  game_.nodes.push_back({.move = move});
}

void GtpEngine::GiveTurnTo(go::Color color) {
  if (bot_.position().to_play() == color) return;
  go::Position position = bot_.position();
  position.set_to_play(color);
  bot_.SetPosition(position);
}

void GtpEngine::PutHandicap(const std::vector<go::Point>& points) {
  if (bot_.position().board().hash() != 0) Fail("board not empty");
  game_.nodes.assign(1, {});
  for (const go::Point point : points) game_.nodes[0].setup.push_back({go::Color::kBlack, point});
  Replay();
  GiveTurnTo(go::Color::kWhite);
}

void GtpEngine::Replay() { bot_.SetPosition(go::Replay(game_)); }

}  // namespace kifumill::arena
