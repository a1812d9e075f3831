#include "arena/gtp/gtp_engine.h"

#include <algorithm>
#include <utility>

#include <glog/logging.h>

#include "arena/ending/passing.h"
#include "arena/gtp/analysis_format.h"
#include "arena/gtp/game_commands.h"
#include "arena/gtp/line_reader.h"
#include "arena/gtp/raw_network.h"
#include "base/text.h"

namespace kifumill::arena {
namespace {

// KataGo's value for no limit.
constexpr double kUnlimitedSeconds = 1e20;

}  // namespace

GtpEngine::GtpEngine(const net::CompiledModel& model, const GtpOptions& options, Channel channel)
    : options_(options),
      channel_(std::move(channel)),
      game_(model, options.bot, options.komi, options.rules, options.seed) {
  if (options_.name.empty()) options_.name = "kifumill";
  if (options_.version.empty()) options_.version = KIFUMILL_VERSION;
}

const std::map<std::string, GtpEngine::Handler>& GtpEngine::Commands() {
  using Request = const GtpRequest&;
  const auto on_game = [](std::string (*command)(GtpGame&, Request)) {
    return [=](GtpEngine& e, Request r) { return command(e.game_, r); };
  };
  const auto analyzing = [](Dialect dialect, bool then_move) {
    return [=](GtpEngine& e, Request r) { return e.Analyze(r, dialect, then_move); };
  };
  static const std::map<std::string, Handler> kCommands = {
      {"protocol_version", [](GtpEngine&, Request) { return "2"; }},
      {"name", [](GtpEngine& e, Request) { return e.options_.name; }},
      {"version", [](GtpEngine& e, Request) { return e.options_.version; }},
      {"quit", [](GtpEngine&, Request) { return ""; }},
      {"known_command",
       [](GtpEngine&, Request r) { return Commands().contains(r.Word(0)) ? "true" : "false"; }},
      {"list_commands",
       [](GtpEngine&, Request) {
         std::string names;
         for (const auto& [name, handler] : Commands()) names += (names.empty() ? "" : "\n") + name;
         return names;
       }},

      {"boardsize",
       [](GtpEngine& e, Request r) {
         r.ExpectAtMost(2);
         if (r.size() == 2 && r.Integer(1) != r.Integer(0)) Fail("unacceptable size");
         return e.NewGame(r.Integer(0));
       }},
      {"clear_board", [](GtpEngine& e, Request) { return e.NewGame(e.game_.size()); }},
      {"kgs-rules", &GtpEngine::SetKgsRules},
      {"kata-set-rules", on_game(gtp::SetRules)},
      {"kata-set-rule", on_game(gtp::SetRule)},
      {"kata-get-rules", on_game(gtp::GetRules)},
      {"kata-set-param", &GtpEngine::SetParameter},
      {"kata-get-param", &GtpEngine::GetParameter},
      {"kata-list-params", [](GtpEngine&, Request) { return "maxVisits maxPlayouts maxTime"; }},
      {"komi", on_game(gtp::Komi)},
      {"fixed_handicap", on_game(gtp::FixedHandicap)},
      {"place_free_handicap", on_game(gtp::PlaceFreeHandicap)},
      {"set_free_handicap", on_game(gtp::SetFreeHandicap)},
      {"loadsgf", on_game(gtp::LoadSgf)},
      {"printsgf", on_game(gtp::PrintSgf)},

      {"play", on_game(gtp::Play)},
      {"undo", on_game(gtp::Undo)},
      {"genmove",
       [](GtpEngine& e, Request r) {
         return e.Commit(r.Color(0), e.Choose(r.Color(0), e.counting()));
       }},
      {"kgs-genmove_cleanup",
       [](GtpEngine& e, Request r) {
         return e.Commit(r.Color(0), e.Choose(r.Color(0), Counting::kAfterCleanUp));
       }},
      {"reg_genmove",
       [](GtpEngine& e, Request r) { return e.Spell(e.Choose(r.Color(0), e.counting())); }},
      {"showboard",
       [](GtpEngine& e, Request) { return '\n' + FormatBoard(e.game_.position().board()); }},
      {"final_score",
       [](GtpEngine& e, Request r) {
         // Among programs, the moves of a clean-up are free.
         e.game_.bot().SetCounting(e.options_.against_people ? Counting::kByAgreement
                                                             : Counting::kAsItStands);
         return gtp::FinalScore(e.game_, r);
       }},
      {"final_status_list", on_game(gtp::FinalStatusList)},

      {"time_settings",
       [](GtpEngine& e, Request r) {
         e.clocks_.fill(GameClock(r.Number(0), r.Number(1), r.Integer(2)));
         return "";
       }},
      {"kgs-time_settings", &GtpEngine::SetTime},
      {"kata-time_settings", &GtpEngine::SetTime},
      {"kata-list_time_settings", [](GtpEngine&, Request) { return std::string(kTimeSystems); }},
      {"time_left",
       [](GtpEngine& e, Request r) {
         e.ClockOf(r.Color(0)).Set(r.Number(1), r.Integer(2));
         return "";
       }},

      {"lz-analyze", analyzing(Dialect::kLeelaZero, false)},
      {"lz-genmove_analyze", analyzing(Dialect::kLeelaZero, true)},
      {"kata-analyze", analyzing(Dialect::kKataGo, false)},
      {"kata-genmove_analyze", analyzing(Dialect::kKataGo, true)},
      {"kata-raw-nn", on_game(gtp::RawNetwork)},
      // Any command ends analysis and pondering.
      {"stop", [](GtpEngine&, Request) { return ""; }},
  };
  return kCommands;
}

bool GtpEngine::Execute(std::string_view line) {
  const GtpRequest request(line.substr(0, kMaxGtpLineBytes));
  if (request.is_blank()) return true;
  since_command_.Lap();
  streaming_ = false;
  // Controllers send the clocks while the opponent thinks.
  if (request.command() != "time_left") awaits_opponent_ = false;
  try {
    const std::string reply = HandlerFor(request, line, Commands())(*this, request);
    channel_.write(streaming_ ? reply + '\n' : fmt::format("={} {}\n\n", request.id(), reply));
  } catch (const Error& error) {
    channel_.write(streaming_ ? "\n" : FormatRefusal(request, error));
  }
  game_.bot().SetBans({});
  if (options_.ponder && awaits_opponent_) Ponder();
  return request.command() != "quit";
}

std::string GtpEngine::NewGame(int board_size) {
  game_.Clear(board_size);
  for (GameClock& clock : clocks_) clock.Restart();
  return "";
}

std::string GtpEngine::SetKgsRules(const GtpRequest& request) {
  // KGS's Chinese rules have superko.
  const std::string name = Lowercase(request.Word(0));
  game_.SetRules(go::ParseRules(name == "chinese" ? "chinese-kgs" : name));
  options_.against_people = true;
  return "";
}

std::string GtpEngine::SetTime(const GtpRequest& request) {
  clocks_.fill(ParseTimeSystem(request));
  return "";
}

std::string GtpEngine::SetParameter(const GtpRequest& request) {
  GetParameter(request);
  const double value = request.Number(1);
  if (request.Word(0) == "maxTime") {
    if (value < 0) Fail("maxTime must not be negative");
    max_seconds_ = value < kUnlimitedSeconds ? std::optional(value) : std::nullopt;
  } else {
    if (value < 1) Fail("{} must be at least 1", request.Word(0));
    max_visits_ =
        value < kUnlimitedReadouts ? std::optional(static_cast<int>(value)) : std::nullopt;
  }
  return "";
}

std::string GtpEngine::GetParameter(const GtpRequest& request) {
  const std::string& name = request.Word(0);
  if (name == "maxTime") return fmt::format("{}", max_seconds_.value_or(kUnlimitedSeconds));
  if (name != "maxVisits" && name != "maxPlayouts") Fail("unknown parameter {}", Excerpt(name));
  return std::to_string(max_visits_.value_or(options_.bot.readouts));
}

std::optional<double> GtpEngine::Budget(go::Color color) {
  const std::optional<double> by_clock = ClockOf(color).Budget(game_.position());
  if (by_clock && max_seconds_) return std::min(*by_clock, *max_seconds_);
  return by_clock ? by_clock : max_seconds_;
}

std::string GtpEngine::Analyze(const GtpRequest& request, Dialect dialect, bool then_move) {
  const AnalysisRequest wanted = ParseAnalysisRequest(request, game_.position());
  // Once the reply has begun, it cannot report an error.
  if (then_move) game_.CheckRoomForMove();
  streaming_ = true;
  channel_.write(fmt::format("={}\n", request.id()));

  Bot& bot = game_.bot();
  game_.GiveTurnTo(wanted.color);
  std::optional<Forecast> forecast;
  if (dialect == Dialect::kKataGo) forecast.emplace(bot.search(), bot.evaluator());
  const auto report = [&] {
    channel_.write(FormatAnalysis(wanted, bot.search(), forecast ? &*forecast : nullptr));
  };
  const auto needs_playouts = [&] { return forecast && forecast->needs_playouts(); };
  Stopwatch since_report;
  const auto meanwhile = [&, earlier = bot.evaluations()] {
    // The playouts get half of the work.
    while (needs_playouts() && forecast->evaluations() < bot.evaluations() - earlier) {
      forecast->Step();
    }
    if (since_report.seconds() < wanted.interval_seconds) return;
    report();
    since_report.Lap();
  };
  constexpr int kPlayoutsForReport = 8;

  if (then_move) {
    const std::optional<go::Move> move = Choose(wanted.color, counting(), wanted.bans, meanwhile);
    if (forecast && !Budget(wanted.color)) forecast->Complete(kPlayoutsForReport);
    report();
    return fmt::format("play {}\n", Commit(wanted.color, move));
  }
  bot.SetCounting(counting());
  bot.SetBans(wanted.bans);
  bot.Think(kUnlimitedReadouts, [&] {
    meanwhile();
    // Where the search needs no evaluations, the playouts would otherwise get no turn.
    if (needs_playouts() && forecast->playouts() < kPlayoutsForReport) forecast->Step();
    return bot.search().readouts() > 0 && channel_.has_input(Seconds(0));
  });
  do {
    report();
  } while (!channel_.has_input(Seconds(wanted.interval_seconds)));
  return "";
}

std::optional<go::Move> GtpEngine::Choose(go::Color color, Counting counting,
                                          std::vector<mcts::Ban> bans,
                                          const std::function<void()>& meanwhile) {
  game_.GiveTurnTo(color);
  Bot& bot = game_.bot();
  bot.SetCounting(counting);
  bot.SetBans(std::move(bans));
  const std::optional<double> budget = Budget(color);
  const auto after_share = [&](double share) {
    return [=, this] { return budget && since_command_.seconds() > share * *budget; };
  };
  // Near the end, judging the board and searching a pass or an invasion need their shares too.
  const bool will_judge =
      budget && counting == Counting::kByAgreement &&
      (MayPass(bot.position(), bot.evaluator()) || FacesInvasion(bot.position(), bot.evaluator()));
  const auto stop_thinking = after_share(will_judge ? 0.4 : 1);
  const int readouts =
      budget && options_.clock_decides ? kUnlimitedReadouts : options_.bot.readouts;
  bot.Think(max_visits_.value_or(readouts), [&] {
    if (meanwhile) meanwhile();
    return stop_thinking() && bot.search().readouts() > 0;
  });
  const std::optional<go::Move> best = bot.ChooseMove(after_share(0.8), after_share(1));
  return best ? std::optional(bot.Varied(*best)) : std::nullopt;
}

std::string GtpEngine::Commit(go::Color color, std::optional<go::Move> move) {
  if (move) game_.Play({color, *move});
  ClockOf(color).Spend(since_command_.seconds());
  awaits_opponent_ = move && game_.position().consecutive_passes() < 2;
  return Spell(move);
}

std::string GtpEngine::Spell(std::optional<go::Move> move) const {
  return move ? go::FormatMove(*move, game_.size()) : "resign";
}

void GtpEngine::Ponder() {
  // An opponent who has walked away should not cost a laptop its battery.
  constexpr int kMaxReadouts = 200'000;
  game_.bot().Think(kMaxReadouts, [&] { return channel_.has_input(Seconds(0)); });
}

}  // namespace kifumill::arena
