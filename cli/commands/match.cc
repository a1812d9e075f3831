#include <nlohmann/json.hpp>

#include "arena/match.h"
#include "cli/model_flags.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "store/models.h"

DEFINE_string(player, "", "A model, a folder of models, or gtp:COMMAND. The default is models/.");
DEFINE_string(opponent, "", "A model, a folder of models, or gtp:COMMAND.");
DEFINE_string(player_precision, "", "Replaces --precision for the player alone.");
DEFINE_int32(opening_moves, 4,
             "Moves, drawn from a model's policy, that start each pair of games.");
DEFINE_string(move_timeout, "60s",
              "How long an engine may take to reply before it counts as hung.");

namespace kifumill::cli {
namespace {

arena::Entrant EntrantFor(const std::string& text, const net::InferenceOptions& inference) {
  constexpr std::string_view kEnginePrefix = "gtp:";
  if (!text.starts_with(kEnginePrefix)) {
    const auto model =
        net::ModelFollower(text.empty() ? RunDirectoryFromFlags().models() : Path(text), inference)
            .model();
    return {model->name(), model};
  }
  const arena::EngineCommand command = {arena::SplitCommand(text.substr(kEnginePrefix.size())),
                                        DurationFlag("move_timeout", FLAGS_move_timeout)};
  return {Path(command.words[0]).filename(), command};
}

arena::MatchOptions MatchFromFlags(const Invocation& invocation) {
  if (FLAGS_opponent.empty()) throw UsageError("match needs --opponent");
  net::InferenceOptions players_inference = InferenceFromFlags();
  if (!FLAGS_player_precision.empty())
    players_inference.precision = ParsePrecision(FLAGS_player_precision);
  const int threads = ThreadsFromFlags();
  arena::MatchOptions options = {
      .player = EntrantFor(FLAGS_player, players_inference),
      .opponent = EntrantFor(FLAGS_opponent, InferenceFromFlags()),
      .bot = {AlgorithmFromFlags(), FLAGS_num_readouts, ResignThresholdFromFlags(), 1,
              CacheBytesFromFlags() / (2 * threads)},
      .board_size = FLAGS_board_size,
      .komi = static_cast<float>(FLAGS_komi),
      .games = FLAGS_num_games,
      .opening_moves = FLAGS_opening_moves,
      .threads = threads,
      .seed = SeedFromFlags(),
      .sgf_dir = invocation.Has("sgf_dir") ? Path(FLAGS_sgf_dir)
                                           : RunDirectoryFromFlags().sgf() / "matches"};
  for (const arena::Entrant* entrant : {&options.opponent, &options.player}) {
    const auto* model = std::get_if<0>(&entrant->source);
    if (model && !invocation.Has("board_size")) options.board_size = (*model)->input().board_size;
  }
  return options;
}

int RunMatch(const Invocation& invocation) {
  const arena::MatchOptions options = MatchFromFlags(invocation);
  if (invocation.Has("base_dir")) SaveSettings(invocation, RunDirectoryFromFlags());
  const StopOnSignal signals;
  const arena::MatchResult result = PlayMatch(options, signals.token());

  const arena::EloEstimate elo = result.elo();
  std::string text = fmt::format(
      "{} against {}: {} wins, {} losses, {} draws in {} games, {} of them distinct\n"
      "Elo {:+.0f}, with a 95% interval from {:+.0f} to {:+.0f}",
      options.player.name, options.opponent.name, result.wins, result.losses, result.draws,
      result.games(), result.distinct, elo.elo, elo.low, elo.high);
  for (const std::string& failure : result.failures) text += '\n' + failure;
  if (!options.sgf_dir.empty())
    text += fmt::format("\nthe games are in {}", options.sgf_dir.string());
  PrintSummary({{"games", result.games()},
                {"wins", result.wins},
                {"losses", result.losses},
                {"draws", result.draws},
                {"elo", elo.elo},
                {"elo_low", elo.low},
                {"elo_high", elo.high},
                {"distinct", result.distinct},
                {"failures", result.failures}},
               text);
  const auto failures = std::ssize(result.failures);
  if (result.games() + failures < options.games)
    Fail("the match ended after {} of its {} games", result.games() + failures, options.games);
  return BatchStatus(result.games(), failures);
}

const Registration kMatchCommand({
    .name = "match",
    .summary = "Play a model or a GTP engine against another, and estimate their Elo.",
    .example = "kifumill match --player=run/models --opponent='gtp:/usr/games/gnugo --mode gtp "
               "--chinese-rules --positional-superko --capture-all-dead --play-out-aftermath'",
    .flags =
        Join({{{"base_dir"}, {"player"}, {"opponent"}, {"num_games", 1}},
              SearchFlags(),
              {{"opening_moves", 0, 40},
               {"move_timeout"},
               {.name = "board_size",
                .min = go::kMinBoardSize,
                .max = go::kMaxBoardSize,
                .help = "The board for two engines. A model brings its own."},
               {.name = "sgf_dir",
                .help = "Replaces sgf/matches in the run directory; if empty, no game is saved."}},
              InferenceFlags(),
              {{.name = "player_precision", .choices = InferenceFlags()[0].choices},
               ThreadsFlag(),
               {"seed"},
               {.name = "strict", .help = "Exit with status 1 if any game was void."},
               {"json"}}}),
    .run = RunMatch,
});

}  // namespace
}  // namespace kifumill::cli
