#include "cli/players.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include <glog/logging.h>
#include "base/files.h"
#include "base/text.h"
#include "games/catalog.h"
#include "net/model_file.h"
#include "settings/options/built_in.h"
#include "settings/options/game.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"
#include "settings/spelling.h"
#include "store/history.h"
#include "store/models.h"

namespace kifumill::cli {
namespace {

constexpr std::string_view kEnginePrefix = "gtp:";

struct PlayerText {
  std::string name;    // Empty unless the user gave one.
  std::string curve;   // The same.
  std::string prefix;  // Its own settings as they were typed, each with its colon.
  std::string source;
  Settings settings;  // The command's, with its own in force.
};

// The settings of which each player may have its own value.
std::vector<std::string> PlayerSettings() {
  std::vector<std::string> names;
  for (const settings::Setting& setting : settings::AllSettings()) {
    const bool is_search = setting.group == Group::kSearch || setting.group == Group::kPlayingToWin;
    if (is_search || setting.per_player) names.push_back(setting.name);
  }
  return names;
}

PlayerText ParsePlayer(const Settings& settings, std::string_view text) {
  const std::vector<std::string> own_flags = PlayerSettings();
  PlayerText player = {.settings = settings};
  std::error_code too_long;
  while (!exists(Path(text), too_long)) {
    const size_t equals = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_");
    const size_t colon = text.find(':');
    if (colon == std::string_view::npos || text[equals] != '=') break;
    const std::string flag(text.substr(0, equals));
    const std::string value(text.substr(equals + 1, colon - equals - 1));
    if (flag == "name") {
      player.name = value;
    } else if (flag == "curve") {
      player.curve = value;
    } else if (std::ranges::count(own_flags, flag) > 0) {
      player.settings.Set(flag, Checked(*settings::FindSetting(flag), value),
                          settings::Origin::kGiven);
      if (flag == "num_readouts") player.settings.move_time = "";
      player.prefix += text.substr(0, colon + 1);
    } else {
      throw UsageError(fmt::format("a player has no setting {}{}; it takes name, curve, {}", flag,
                                   settings::DidYouMean(flag, own_flags),
                                   fmt::join(own_flags, ", ")));
    }
    text.remove_prefix(colon + 1);
  }
  player.source = text;
  return player;
}

// The game and the board that are given, or else those of the first model that has its own.
const game::Game& GameFor(const Settings& settings, const std::vector<arena::Entrant*>& entrants) {
  for (const arena::Entrant* entrant : entrants) {
    const net::CompiledModel* model = entrant->model();
    if (!model || model->is_katagos()) continue;
    const game::Game& own = model->input().game();
    return settings.Has("board_size") ? games::Find(own.name(), settings.board_size) : own;
  }
  return GameNamedBy(settings);
}

arena::Participant EngineFor(const PlayerText& text) {
  if (!text.prefix.empty()) {
    throw UsageError(
        fmt::format("\"{}\" is for a model; an engine's settings go in its command", text.prefix));
  }
  const arena::EngineCommand command = {
      arena::SplitCommand(text.source.substr(kEnginePrefix.size())),
      DurationFrom(text.settings, "move_timeout")};
  const std::string program = Path(command.words[0]).filename();
  return {.entrant = {text.name.empty() ? program : text.name, command},
          .key = fmt::format("engine {:016x}",
                             Fingerprint(fmt::format("{}", fmt::join(command.words, "\n"))))};
}

arena::BotOptions OwnBot(const Settings& settings, const net::CompiledModel& model) {
  arena::BotOptions bot =
      BotFor(model, settings, /*threads=*/1, /*bots=*/2 * ThreadsFrom(settings));
  if (settings.move_time.empty()) return bot;
  bot.cpu_seconds = DurationFrom(settings, "move_time").count();
  if (bot.cpu_seconds <= 0) throw UsageError("--move_time must be above 0");
  if (settings.search != "puct") {
    throw UsageError("--move_time needs --search=puct, since Gumbel plans its readouts ahead");
  }
  if (model.kernel().starts_with("onnxruntime")) {
    throw UsageError(model.name(), "--move_time cannot count the time that ONNX Runtime takes");
  }
  return bot;
}

// All of the player's settings. Those of the first release stand in the order that stored results
// have. Any other follows by name unless it has its default, so a new one leaves those keys alone.
std::string SettingsInKey(const Settings& settings, const arena::BotOptions& bot) {
  store::Settings values;
  for (const std::string& name : PlayerSettings()) values[name] = settings.Text(name);
  values["resign_threshold"] = fmt::format("{}", bot.resign_threshold);
  if (bot.cpu_seconds > 0) values["num_readouts"] = fmt::format("{}s", bot.cpu_seconds);
  values.erase("move_time");

  std::string key;
  for (const char* name :
       {"search", "num_readouts", "c_puct_init", "fpu_reduction", "policy_temperature",
        "lcb_errors", "score_utility", "resign_threshold", "precision"}) {
    key += ' ' + values.extract(name).mapped();
  }
  for (const auto& [name, value] : values) {
    if (value != Settings().Text(name)) key += fmt::format(" {}={}", name, value);
  }
  return key;
}

// `contents` is the hash of the model's file, so that stored games follow it when it moves, and not
// when it changes.
arena::Participant ModelPlayer(const Settings& settings, const std::string& name,
                               std::shared_ptr<const net::CompiledModel> model, uint64_t contents) {
  const arena::BotOptions bot = OwnBot(settings, *model);
  return {.entrant = {name, std::move(model), bot},
          .key = fmt::format("model {:016x}{}", contents, SettingsInKey(settings, bot))};
}

arena::Participant NewestIn(const Path& file_or_folder, const PlayerText& text) {
  const store::ModelFollower follower(file_or_folder, InferenceFrom(text.settings));
  arena::Participant player = ModelPlayer(
      text.settings, text.name.empty() ? text.prefix + follower.file().string() : text.name,
      follower.model(), Fingerprint(ReadFile(follower.file(), net::kMaxModelBytes)));
  player.entrant.file = follower.file();
  return player;
}

// The indices of the newest age and of those nearest to its half, its quarter and so on, since
// each doubling brings about as much as the last.
std::set<size_t> Spread(std::vector<double> ages, int count) {
  std::set<size_t> picks = {ages.size() - 1};
  double wanted = std::exchange(ages.back(), HUGE_VAL);
  while (picks.size() < std::min<size_t>(count, ages.size())) {
    wanted /= 2;
    const auto nearest =
        std::ranges::min_element(ages, {}, [&](double age) { return std::abs(age - wanted); });
    picks.insert(nearest - ages.begin());
    *nearest = HUGE_VAL;
  }
  return picks;
}

// A run that began with another's network goes on with its count of steps.
int64_t FirstStepOf(const store::RunDirectory& run) try {
  const Path first = ModelFile(run, store::kFirstModel);
  return exists(first) ? net::LoadModel(first).step.value_or(0) : 0;
} catch (const Error& error) {
  LOG(WARNING) << error.what();
  return 0;
}

// One that the history lacks, such as the first, has the effort of the model before it.
std::vector<arena::Effort> EffortsOf(const std::vector<Path>& files,
                                     const store::RunDirectory& run) {
  std::map<std::string, arena::Effort> known;
  arena::Effort effort;
  for (const auto& [model, spent] : EffortsInHistory(run)) effort = known[model] = spent;
  for (const arena::Measure& measure : arena::kMeasures) {
    if (measure(effort)) effort.*measure.member = 0;
  }
  std::vector<arena::Effort> efforts;
  for (const Path& file : files) {
    if (known.contains(file.stem())) effort = known.at(file.stem());
    efforts.push_back(effort);
  }
  return efforts;
}

std::vector<arena::Participant> ModelsOfRun(const PlayerText& text, int count) {
  const store::RunDirectory run(text.source);
  const std::vector<Path> files = store::ListModels(run.models());
  if (files.empty()) return {NewestIn(run.models(), text)};
  const std::vector<arena::Effort> efforts = EffortsOf(files, run);
  const arena::Measure& axis = arena::MeasureNamed(text.settings.axis);
  if (!axis(efforts.back()) && !axis.is_time()) {
    throw UsageError(run.history(),
                     fmt::format("it does not count {}; choose another --axis", axis.name));
  }
  // Minigo's runs have no history, and their models' order stands in for it.
  std::vector<double> ages(files.size());
  for (size_t i = 0; i < ages.size(); ++i)
    ages[i] = axis(efforts.back()) ? axis(efforts[i]).value_or(0) : i;

  std::vector<arena::Participant> players;
  for (const size_t pick : Spread(ages, count)) {
    PlayerText own = text;
    if (count > 1 && !own.name.empty()) own.name += '/' + files[pick].stem().string();
    // Given the folder, a damaged model gives way to the one before it.
    arena::Participant& player =
        players.emplace_back(NewestIn(count > 1 ? files[pick] : run.models(), own));
    player.run = text.name.empty() ? text.prefix + text.source : text.name;
    player.curve = text.curve.empty() ? text.name : text.curve;
    const size_t loaded = std::ranges::find(files, player.entrant.file) - files.begin();
    player.effort = efforts[std::min(loaded, pick)];
  }
  return players;
}

void PutOnBoard(arena::Entrant& entrant, int board_size) {
  const net::CompiledModel* model = entrant.model();
  if (!model || !model->fits_other_boards()) return;
  model->WarnIfTrainedOnOther(board_size);
  entrant.source = model->OnBoard(board_size);
}

}  // namespace

std::vector<arena::Participant> PlayersFor(const Settings& settings, const std::string& text,
                                           int models_per_run) {
  const PlayerText player = ParsePlayer(settings, text);
  settings::OfferGameAt(player.source);
  settings::CheckOwnGameAt(player.source);
  std::error_code too_long;
  const bool is_run = !player.source.empty() &&
                      is_directory(store::RunDirectory(player.source).models(), too_long) &&
                      store::ListModels(player.source).empty();
  if (!player.curve.empty() && !is_run) throw UsageError(player.source, "only a run has a curve");
  if (player.source.starts_with(kEnginePrefix)) return {EngineFor(player)};
  if (player.source.empty()) return {NewestIn(RunDirectoryFrom(settings).models(), player)};
  if (settings::NamesBuiltIn(player.source)) {
    return {ModelPlayer(player.settings, player.name.empty() ? text : player.name,
                        settings::BuiltInModel(InferenceFrom(player.settings)),
                        Fingerprint(settings::BuiltInModelFile()))};
  }
  if (player.source.find('=') != std::string::npos && !LocalFileSystem().Stat(player.source)) {
    throw UsageError(player.source,
                     "there is no such file; settings go in front, as in num_readouts=400:MODEL");
  }
  return is_run ? ModelsOfRun(player, models_per_run)
                : std::vector{NewestIn(player.source, player)};
}

std::vector<std::pair<std::string, arena::Effort>> EffortsInHistory(
    const store::RunDirectory& run) {
  std::vector<std::pair<std::string, arena::Effort>> efforts;
  const int64_t first_step = FirstStepOf(run);
  for (const store::PastModel& model : store::PastModels(ReadHistory(run))) {
    efforts.emplace_back(model.name, arena::Effort{.seconds = model.training_seconds,
                                                   .evaluations = model.work.evaluations,
                                                   .games = model.work.games,
                                                   .steps = model.step - first_step});
  }
  return efforts;
}

arena::Conditions ConditionsFor(const Settings& settings,
                                const std::vector<arena::Entrant*>& entrants, bool prefers_book) {
  const game::Game& game = GameFor(settings, entrants);
  CheckSuits(settings, game);
  const int board_size = game.width();
  std::vector<const net::CompiledModel*> models;
  std::vector<settings::ModelAndFile> files;
  for (arena::Entrant* entrant : entrants) {
    if (!entrant->model()) continue;
    if (game.is_go() && (settings.Has("board_size") || entrant->model()->is_katagos()))
      PutOnBoard(*entrant, board_size);
    models.push_back(entrant->model());
    files.push_back({entrant->file, entrant->model()});
  }
  for (const arena::Entrant* entrant : entrants) CheckFits(*entrant, game);
  if (!game.is_go()) return {.game = &game, .opening_moves = settings.opening_moves};
  const float komi = KomiFor(settings, models);
  for (const net::CompiledModel* model : models) model->WarnIfTrainedAtOther(komi);

  std::shared_ptr<const go::OpeningBook> book = OpeningsFrom(settings, board_size, komi);
  if (prefers_book && !settings.Has("openings") && settings::HasBuiltInOpenings(board_size, komi)) {
    book = std::make_shared<const go::OpeningBook>(settings::BuiltInOpenings(), "", board_size);
  }
  return {.game = &game,
          .komi = komi,
          .openings = book,
          .opening_moves = book && !settings.Has("opening_moves") ? 0 : settings.opening_moves,
          .rules = RulesFor(settings, files)};
}

Flags ContestFlags() {
  return Join({AsOwn(FlagsOf({Group::kRecipe, Group::kSearch})),
               FlagsOf({Group::kPlayingToWin}),
               {{"move_time"},
                {"komi"},
                {"rules"},
                {"cache_size_mb"},
                {"openings"},
                {"opening_moves"},
                {"move_timeout"},
                {.name = "board_size",
                 .may_differ = true,
                 .help = "The board. Unless it is given, a model brings its own."}},
               FlagsOf({Group::kInference}),
               settings::ModelGameFlags(),
               {{"threads"},
                {"seed"},
                {.name = "strict", .help = "Exit with status 1 if any game was void."},
                {"json"}}});
}

}  // namespace kifumill::cli
