#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "arena/tournament/reports.h"
#include "arena/tournament/results_file.h"
#include "base/alarm.h"
#include "base/atomic_file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/players.h"
#include "cli/signals.h"
#include "settings/options/process.h"

namespace kifumill::cli {
namespace {

// The players, under names that differ.
class Roster {
 public:
  explicit Roster(const Settings& settings) : settings_(settings) {}

  void Enter(const std::string& text) {
    for (arena::Participant& player : PlayersFor(settings_, text, settings_.models_per_run)) {
      const auto is_same = [&](const arena::Participant& other) {
        return other.key.starts_with(player.key) && other.entrant.name == player.entrant.name;
      };
      if (std::ranges::any_of(players_, is_same)) continue;
      // A copy of a model is a player of its own.
      while (std::ranges::count(players_, player.key, &arena::Participant::key) > 0)
        player.key += '+';
      if (players_.size() == arena::kMaxTournamentPlayers) {
        throw UsageError(fmt::format("a tournament may have {} players", players_.size()));
      }
      players_.push_back(std::move(player));
      texts_.push_back(text);
    }
  }

  std::vector<arena::Participant> Finish() {
    if (players_.size() < 2)
      throw UsageError("a tournament needs two different players, or a run with two models");
    TellNamesakesApart();
    if (settings_.anchor.empty()) {
      players_[0].anchor = 0;
    } else if (arena::Participant* whole = Find(settings_.anchor)) {
      whole->anchor = 0;
    } else {
      for (const std::string_view anchor : Split(settings_.anchor, ",")) Fix(Trim(anchor));
    }
    const auto is_anchor = [](const arena::Participant& player) {
      return player.anchor.has_value();
    };
    if (std::ranges::none_of(players_, is_anchor) || std::ranges::all_of(players_, is_anchor)) {
      throw UsageError("--anchor must fix one player at least, and leave one to rate");
    }
    return std::move(players_);
  }

 private:
  // Two engines may be one program.
  void TellNamesakesApart() {
    std::multiset<std::string> names;
    for (const arena::Participant& player : players_) names.insert(player.entrant.name);
    std::set<std::string> taken;
    for (size_t i = 0; i < players_.size(); ++i) {
      std::string& name = players_[i].entrant.name;
      if (names.count(name) > 1 && !texts_[i].starts_with("name=")) name = texts_[i];
      if (!taken.insert(name).second)
        throw UsageError(fmt::format("two players are called {}", name));
    }
  }

  // By its name, or as it was typed.
  arena::Participant* Find(std::string_view name) {
    for (size_t i = 0; i < players_.size(); ++i) {
      const Path own = players_[i].entrant.name;
      if (own.lexically_normal() == Path(name).lexically_normal() || texts_[i] == name)
        return &players_[i];
    }
    return nullptr;
  }

  void Fix(std::string_view anchor) {
    constexpr double kWidestElo = 1e5;
    const size_t equals = anchor.rfind('=');
    const auto elo =
        equals == std::string_view::npos ? 0.0 : ParseNumber<double>(anchor.substr(equals + 1));
    arena::Participant* player = Find(anchor.substr(0, equals));
    if (!player || !elo || std::abs(*elo) > kWidestElo) {
      throw UsageError(
          fmt::format("--anchor: \"{}\" is neither a player nor PLAYER=ELO; one player is {}",
                      anchor, players_[0].entrant.name));
    }
    player->anchor = elo;
  }

  const Settings& settings_;
  std::vector<arena::Participant> players_;
  std::vector<std::string> texts_;
};

Path TournamentFolder(const Settings& settings) {
  return settings.output_dir.empty() ? RunDirectoryFrom(settings).base() / "tournament"
                                     : Path(settings.output_dir);
}

arena::TournamentOptions TournamentFrom(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  Roster roster(settings);
  if (invocation.arguments.empty() && settings.Has("base_dir")) roster.Enter(settings.base_dir);
  for (const std::string& text : invocation.arguments) roster.Enter(text);
  arena::TournamentOptions options = {.participants = roster.Finish(),
                                      .games_a_pair = settings.num_games,
                                      .results = TournamentFolder(settings) / "results.jsonl",
                                      .threads = ThreadsFrom(settings),
                                      // A resumed pair of games needs its opening again.
                                      .seed = settings.seed};
  std::vector<arena::Entrant*> entrants;
  entrants.reserve(options.participants.size());
  for (arena::Participant& player : options.participants) entrants.push_back(&player.entrant);
  options.conditions = ConditionsFor(settings, entrants, /*prefers_book=*/true);
  options.conditions.sgf_dir =
      settings.Has("sgf_dir") ? Path(settings.sgf_dir) : TournamentFolder(settings) / "sgf";
  arena::ReadResults(options.results);
  return options;
}

nlohmann::ordered_json StandingJson(const arena::Standing& standing) {
  const rating::Estimate rating = standing.rating.value_or(rating::Estimate{NAN, NAN, NAN});
  nlohmann::ordered_json json = {{"name", standing.participant->entrant.name},
                                 {"elo", rating.elo},
                                 {"elo_low", rating.low},
                                 {"elo_high", rating.high},
                                 {"games", standing.games},
                                 {"points", standing.points}};
  if (!standing.participant->run.empty()) json["run"] = standing.participant->run;
  if (const auto seconds = standing.participant->training_seconds)
    json["training_seconds"] = *seconds;
  return json;
}

void ReportTournament(const Settings& settings, const arena::TournamentResult& result) {
  const Path csv = TournamentFolder(settings) / "ratings.csv";
  const Path svg = TournamentFolder(settings) / "strength.svg";
  WriteFileAtomically(csv, FormatCsv(result.standings));
  WriteFileAtomically(svg, DrawStrength(result.standings));
  nlohmann::ordered_json players;
  for (const arena::Standing& standing : result.standings)
    players.push_back(StandingJson(standing));
  PrintSummary(settings,
               {{"players", players},
                {"played", result.played},
                {"reused", result.reused},
                {"failures", result.failures},
                {"csv", csv.string()},
                {"svg", svg.string()}},
               fmt::format("{}\n{} games were played, and {} taken from before; see {} and {}",
                           FormatTable(result.standings), result.played, result.reused,
                           csv.string(), svg.string()));
}

int RunTournament(const Settings& settings, const arena::TournamentOptions& options) {
  const StopOnSignal signals;
  const Alarm end(
      settings.duration.empty() ? std::nullopt : std::optional(DurationFrom(settings, "duration")),
      signals.token());
  const arena::TournamentResult result = PlayTournament(options, end.token());
  ReportTournament(settings, result);

  if (signals.token().stop_requested())
    Fail("the tournament was stopped; the same command carries on");
  if (!result.withdrawn.empty()) {
    Fail("{} kept failing, and played no more; {}", fmt::join(result.withdrawn, " and "),
         result.failures.back());
  }
  for (const arena::Standing& standing : result.standings) {
    if (!standing.rating)
      Fail("{} has no rating yet; the same command carries on", standing.participant->entrant.name);
  }
  return BatchStatus(settings, result.played + result.reused, std::ssize(result.failures));
}

Job PrepareTournament(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  return [&settings, options = TournamentFrom(invocation)] {
    return RunTournament(settings, options);
  };
}

const Registration kTournamentCommand({
    .name = "tournament",
    .summary = "Rate models, runs and GTP engines on one Elo scale, and plot their strength.",
    .arguments = "PLAYER...",
    .example = "kifumill tournament gtp:/usr/games/gnugo runs/first runs/second\n"
               "  kifumill tournament built-in num_readouts=400:built-in name=other:gtp:./engine",
    .flags = Join(
        {{{.name = "base_dir",
           .help =
               "Where the results are kept, in tournament/. Without any PLAYER, its models play."},
          {.name = "output_dir", .help = "Replaces that folder."},
          {.name = "sgf_dir", .help = "Replaces sgf/ in that folder; if empty, no game is saved."},
          {.name = "num_games",
           .default_value = "20",
           .help = "The most games between any two players."},
          {.name = "duration",
           .help = "Stop after this long, with the games that tell most played."},
          {"anchor"},
          {"models_per_run"}},
         ContestFlags(),
         {{.name = "seed", .help = "Another one takes the openings in another order."}}}),
    .common_flags = {"base_dir", "num_games", "duration", "anchor", "num_readouts", "board_size",
                     "komi", "rules", "threads", "json"},
    .elsewhere = "output_dir",
    .prepare = PrepareTournament,
});

}  // namespace
}  // namespace kifumill::cli
