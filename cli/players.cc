#include "cli/players.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include "base/files.h"
#include "base/text.h"
#include "net/model_file.h"
#include "settings/options/built_in.h"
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
  std::string prefix;  // Its own settings as they were typed, each with its colon.
  std::string source;
  Settings settings;  // The command's, with its own in force.
};

PlayerText ParsePlayer(const Settings& settings, std::string_view text) {
  std::vector<std::string> own_flags;
  for (const settings::Setting& setting : settings::AllSettings()) {
    const bool is_search = setting.group == Group::kSearch || setting.group == Group::kPlayingToWin;
    if (is_search || setting.per_player) own_flags.push_back(setting.name);
  }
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
    } else if (std::ranges::count(own_flags, flag) > 0) {
      player.settings.Set(flag, Checked(*settings::FindSetting(flag), value),
                          settings::Origin::kGiven);
      if (flag == "num_readouts") player.settings.move_time = "";
      player.prefix += text.substr(0, colon + 1);
    } else {
      throw UsageError(fmt::format("a player has no setting {}{}; it takes name, {}", flag,
                                   settings::DidYouMean(flag, own_flags),
                                   fmt::join(own_flags, ", ")));
    }
    text.remove_prefix(colon + 1);
  }
  player.source = text;
  return player;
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
  arena::BotOptions bot = BotFrom(settings, /*threads=*/1, /*bots=*/2 * ThreadsFrom(settings));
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

// `file` is the model's contents, so that stored games follow it when it moves, and not when it
// changes.
arena::Participant ModelPlayer(const Settings& settings, const std::string& name,
                               std::shared_ptr<const net::CompiledModel> model,
                               std::string_view file) {
  const arena::BotOptions bot = OwnBot(settings, *model);
  const std::string effort =
      bot.cpu_seconds > 0 ? fmt::format("{}s", bot.cpu_seconds) : std::to_string(bot.readouts);
  const auto [exploration, reduction, temperature, errors] = bot.puct;
  const std::array numbers = {exploration, reduction,         temperature,
                              errors,      bot.score_utility, bot.resign_threshold};
  return {.entrant = {name, std::move(model), bot},
          .key = fmt::format("model {:016x} {} {} {} {}", Fingerprint(file), settings.search,
                             effort, fmt::join(numbers, " "), settings.precision)};
}

arena::Participant NewestIn(const Path& file_or_folder, const PlayerText& text) {
  const store::ModelFollower follower(file_or_folder, InferenceFrom(text.settings));
  arena::Participant player = ModelPlayer(
      text.settings, text.name.empty() ? text.prefix + follower.file().string() : text.name,
      follower.model(), ReadFile(follower.file(), net::kMaxModelBytes));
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

std::vector<arena::Participant> ModelsOfRun(const PlayerText& text, int count) {
  const store::RunDirectory run(text.source);
  const std::vector<Path> files = store::ListModels(run.models());
  if (count == 1 || files.empty()) return {NewestIn(run.models(), text)};

  std::map<std::string, double> seconds;
  for (const store::PastModel& past : store::PastModels(ReadHistory(run))) {
    seconds[past.name] = past.training_seconds;
  }
  // Minigo's runs have no history, and their models' order stands in for it.
  std::vector<double> ages;
  for (const Path& file : files) {
    const auto known = seconds.find(file.stem());
    const double before = ages.empty() ? 0 : ages.back();
    ages.push_back(seconds.empty() ? ages.size() : known == seconds.end() ? before : known->second);
  }
  std::vector<arena::Participant> players;
  for (const size_t pick : Spread(ages, count)) {
    PlayerText own = text;
    if (!own.name.empty()) own.name += '/' + files[pick].stem().string();
    arena::Participant& player = players.emplace_back(NewestIn(files[pick], own));
    player.run = text.name.empty() ? text.prefix + text.source : text.name;
    if (!seconds.empty()) player.training_seconds = ages[pick];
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
  if (player.source.starts_with(kEnginePrefix)) return {EngineFor(player)};
  if (player.source.empty()) return {NewestIn(RunDirectoryFrom(settings).models(), player)};
  if (settings::NamesBuiltIn(player.source)) {
    return {ModelPlayer(player.settings, player.name.empty() ? text : player.name,
                        settings::BuiltInModel(InferenceFrom(player.settings)),
                        settings::BuiltInModelFile())};
  }
  if (player.source.find('=') != std::string::npos && !LocalFileSystem().Stat(player.source)) {
    throw UsageError(player.source,
                     "there is no such file; settings go in front, as in num_readouts=400:MODEL");
  }
  const bool is_run = is_directory(store::RunDirectory(player.source).models()) &&
                      store::ListModels(player.source).empty();
  return is_run ? ModelsOfRun(player, models_per_run)
                : std::vector{NewestIn(player.source, player)};
}

arena::Conditions ConditionsFor(const Settings& settings,
                                const std::vector<arena::Entrant*>& entrants, bool prefers_book) {
  std::vector<const net::CompiledModel*> models;
  std::vector<Path> files;
  for (arena::Entrant* entrant : entrants) {
    files.push_back(entrant->file);
    if (settings.Has("board_size")) PutOnBoard(*entrant, settings.board_size);
    if (entrant->model()) models.push_back(entrant->model());
  }
  const int board_size = models.empty() || settings.Has("board_size")
                             ? settings.board_size
                             : models.front()->input().board_size;
  for (const arena::Entrant* entrant : entrants) CheckFits(*entrant, board_size);
  const float komi = KomiFor(settings, models);
  for (const net::CompiledModel* model : models) model->WarnIfTrainedAtOther(komi);

  std::shared_ptr<const go::OpeningBook> book = OpeningsFrom(settings, board_size, komi);
  if (prefers_book && !settings.Has("openings") && settings::HasBuiltInOpenings(board_size, komi)) {
    book = std::make_shared<const go::OpeningBook>(settings::BuiltInOpenings(), "", board_size);
  }
  return {.board_size = board_size,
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
               {{"threads"},
                {"seed"},
                {.name = "strict", .help = "Exit with status 1 if any game was void."},
                {"json"}}});
}

}  // namespace kifumill::cli
