#include <nlohmann/json.hpp>

#include "arena/match.h"
#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "store/models.h"

namespace kifumill::cli {
namespace {

arena::Entrant EntrantFor(const std::string& text, const net::InferenceOptions& inference) {
  constexpr std::string_view kEnginePrefix = "gtp:";
  if (!text.starts_with(kEnginePrefix)) {
    const Path path = text.empty() ? RunDirectoryFromFlags().models() : Path(text);
    const auto model = store::ModelFollower(path, inference).model();
    return {model->name(), model};
  }
  const arena::EngineCommand command = {arena::SplitCommand(text.substr(kEnginePrefix.size())),
                                        DurationFlag("move_timeout")};
  return {Path(command.words[0]).filename(), command};
}

arena::MatchOptions MatchFromFlags(const Invocation& invocation) {
  if (FLAGS_opponent.empty()) throw UsageError("match needs --opponent");
  net::InferenceOptions players_inference = InferenceFromFlags();
  if (!FLAGS_player_precision.empty()) {
    players_inference.precision = ParsePrecision(FLAGS_player_precision);
  }
  const int threads = ThreadsFromFlags();
  arena::MatchOptions options = {.player = EntrantFor(FLAGS_player, players_inference),
                                 .opponent = EntrantFor(FLAGS_opponent, InferenceFromFlags()),
                                 .bot = BotFromFlags(/*threads=*/1, /*bots=*/2 * threads),
                                 .board_size = FLAGS_board_size,
                                 .games = FLAGS_num_games,
                                 .opening_moves = FLAGS_opening_moves,
                                 .threads = threads,
                                 .seed = SeedFromFlags(),
                                 .sgf_dir = invocation.Has("sgf_dir")
                                                ? Path(FLAGS_sgf_dir)
                                                : RunDirectoryFromFlags().matches()};
  std::vector<const net::CompiledModel*> models;
  for (const arena::Entrant* entrant : {&options.player, &options.opponent}) {
    if (const auto* model = std::get_if<0>(&entrant->source)) models.push_back(model->get());
  }
  if (!models.empty() && !invocation.Has("board_size")) {
    options.board_size = models.front()->input().board_size;
  }
  CheckEntrants(options);
  options.komi = KomiFor(invocation, models);
  for (const net::CompiledModel* model : models) model->WarnIfTrainedAtOther(options.komi);
  return options;
}

int RunMatch(const Invocation& invocation, const arena::MatchOptions& options) {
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

Job PrepareMatch(Invocation& invocation) {
  return
      [&invocation, options = MatchFromFlags(invocation)] { return RunMatch(invocation, options); };
}

const Registration kMatchCommand({
    .name = "match",
    .summary = "Play a model or a GTP engine against another, and estimate their Elo.",
    .example = "kifumill match --player=run/models --opponent='gtp:/usr/games/gnugo --mode gtp "
               "--chinese-rules --positional-superko --capture-all-dead --play-out-aftermath'",
    .flags =
        Join({{{"base_dir"}, {"player"}, {"opponent"}, {"num_games"}},
              AsOwn(FlagsOf({Group::kRecipe, Group::kSearch})),
              {{"komi"},
               {"cache_size_mb"},
               {"opening_moves"},
               {"move_timeout"},
               {.name = "board_size", .help = "The board for two engines. A model brings its own."},
               {.name = "sgf_dir",
                .help = "Replaces sgf/matches in the run directory; if empty, no game is saved."}},
              FlagsOf({Group::kInference}),
              {{"player_precision"},
               {"threads"},
               {"seed"},
               {.name = "strict", .help = "Exit with status 1 if any game was void."},
               {"json"}}}),
    .elsewhere = "player",
    .prepare = PrepareMatch,
});

}  // namespace
}  // namespace kifumill::cli
