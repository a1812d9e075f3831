#include <nlohmann/json.hpp>

#include "arena/match.h"
#include "base/text.h"
#include "cli/options/players.h"
#include "cli/options/process.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"

namespace kifumill::cli {
namespace {

// Without --num_games, a sequential test takes what it needs.
constexpr int64_t kMaxSprtGames = 1'000'000;

std::optional<rating::Sprt> SprtFromFlags() {
  constexpr double kWidestElo = 2000;
  if (FLAGS_sprt.empty()) return std::nullopt;
  std::vector<double> elos;
  for (std::string_view word : Split(FLAGS_sprt, ", ")) {
    word.remove_prefix(word.starts_with('+'));
    elos.push_back(ParseNumber<double>(word).value_or(HUGE_VAL));
  }
  if (elos.size() != 2 || elos[0] >= elos[1] || elos[0] < -kWidestElo || elos[1] > kWidestElo) {
    throw UsageError(fmt::format(
        "--sprt takes two rising Elo leads within {} of 0, such as 0,20, but got \"{}\"",
        kWidestElo, Excerpt(FLAGS_sprt)));
  }
  return rating::Sprt{elos[0], elos[1]};
}

arena::Entrant PlayerFromFlags() {
  const gflags::FlagSaver restore_flags;
  if (!FLAGS_player_precision.empty()) FLAGS_precision = FLAGS_player_precision;
  return PlayersFor(FLAGS_player, 1)[0].entrant;
}

// A model's path is needed only to tell it from another run's.
void ShortenNames(arena::Entrant& player, arena::Entrant& opponent) {
  const bool same_folder = Path(player.name).parent_path() == Path(opponent.name).parent_path();
  if (player.model() && opponent.model() && !same_folder) return;
  for (arena::Entrant* entrant : {&player, &opponent}) {
    if (entrant->model() && is_regular_file(Path(entrant->name)) &&
        Path(entrant->name).stem() == entrant->model()->name()) {
      entrant->name = entrant->model()->name();
    }
  }
}

arena::MatchOptions MatchFromFlags(const Invocation& invocation) {
  if (FLAGS_opponent.empty()) throw UsageError("match needs --opponent");
  const std::optional<rating::Sprt> sprt = SprtFromFlags();
  arena::MatchOptions options = {
      .player = PlayerFromFlags(),
      .opponent = PlayersFor(FLAGS_opponent, 1)[0].entrant,
      .games = sprt && !invocation.Has("num_games") ? kMaxSprtGames : FLAGS_num_games,
      .sprt = sprt,
      .threads = ThreadsFromFlags(),
      .seed = SeedFromFlags()};
  ShortenNames(options.player, options.opponent);
  options.conditions =
      ConditionsFor(invocation, {&options.player, &options.opponent}, /*prefers_book=*/false);
  options.conditions.sgf_dir =
      invocation.Has("sgf_dir") ? Path(FLAGS_sgf_dir) : RunDirectoryFromFlags().matches();
  return options;
}

std::string DescribeTest(const rating::Sprt& sprt, const arena::MatchResult& result) {
  const std::string text =
      fmt::format("the test of {:+g} against {:+g} Elo is ", sprt.elo1, sprt.elo0);
  if (result.decision == rating::Decision::kUndecided) {
    return text +
           fmt::format("undecided, at {:+.2f} of ±{:.2f}", result.evidence, rating::Sprt::kBound);
  }
  return text + std::string(Name(result.decision));
}

void ReportMatch(const arena::MatchOptions& options, const arena::MatchResult& result) {
  const rating::Estimate elo = EstimateElo(result.score);
  std::string text = fmt::format(
      "{} against {}: {} wins, {} losses, {} draws in {} games, {} of them distinct\n"
      "Elo {:+.0f}, with a 95% interval from {:+.0f} to {:+.0f}",
      options.player.name, options.opponent.name, result.wins, result.losses, result.draws,
      result.games(), result.score.games(), elo.elo, elo.low, elo.high);
  if (2 * result.score.games() < result.games()) {
    text += "\nrepeated games count once; more openings or --opening_moves would vary them";
  }
  if (options.sprt) text += '\n' + DescribeTest(*options.sprt, result);
  for (const std::string& failure : result.failures) text += '\n' + failure;
  if (!options.conditions.sgf_dir.empty())
    text += fmt::format("\nthe games are in {}", options.conditions.sgf_dir.string());
  nlohmann::ordered_json summary = {{"games", result.games()},
                                    {"wins", result.wins},
                                    {"losses", result.losses},
                                    {"draws", result.draws},
                                    {"elo", elo.elo},
                                    {"elo_low", elo.low},
                                    {"elo_high", elo.high},
                                    {"distinct", result.score.games()},
                                    {"pairs", result.score.pairs},
                                    {"failures", result.failures}};
  if (options.sprt) summary["sprt"] = Name(result.decision);
  PrintSummary(summary, text);
}

int RunMatch(const Invocation& invocation, const arena::MatchOptions& options) {
  if (invocation.Has("base_dir")) SaveSettings(invocation, RunDirectoryFromFlags());
  const StopOnSignal signals;
  const arena::MatchResult result = PlayMatch(options, signals.token());
  ReportMatch(options, result);

  const auto failures = std::ssize(result.failures);
  if (result.decision == rating::Decision::kUndecided &&
      result.games() + failures < options.games) {
    if (result.only_repeats) Fail("the test cannot be decided, since its games only repeat");
    if (options.sprt) Fail("the match ended before the test was decided");
    Fail("the match ended after {} of its {} games", result.games() + failures, options.games);
  }
  return BatchStatus(result.games(), failures);
}

Job PrepareMatch(Invocation& invocation) {
  return
      [&invocation, options = MatchFromFlags(invocation)] { return RunMatch(invocation, options); };
}

const Registration kMatchCommand({
    .name = "match",
    .summary = "Play a model or a GTP engine against another, and estimate their Elo.",
    .example = "kifumill match --player=run --opponent=gtp:/usr/games/gnugo\n"
               "  kifumill match --player=new --opponent=old --openings=built-in --sprt=0,20",
    .flags =
        Join({{{"base_dir"},
               {"player"},
               {"opponent"},
               {.name = "num_games",
                .help = "How many games to play. --sprt has no limit unless this is given."},
               {"sprt"},
               {"player_precision"},
               {.name = "sgf_dir",
                .help = "Replaces sgf/matches in the run directory; if empty, no game is saved."}},
              ContestFlags()}),
    .elsewhere = "player",
    .prepare = PrepareMatch,
});

}  // namespace
}  // namespace kifumill::cli
