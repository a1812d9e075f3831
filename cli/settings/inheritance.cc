#include "cli/settings/inheritance.h"

#include <glog/logging.h>

#include "base/text.h"
#include "cli/options/network.h"
#include "cli/options/process.h"
#include "cli/settings/saved_settings.h"
#include "cli/settings/spelling.h"
#include "store/chunks.h"
#include "store/games.h"

namespace kifumill::cli {
namespace {

std::string DefaultOf(const Flag& flag, std::string_view recipe) {
  const Setting& setting = *FindSetting(flag.name);
  if (const auto value = setting.ValueIn(recipe)) return *value;
  return flag.default_value.value_or(
      gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str()).default_value);
}

// Brings each value into the form that FlagValue gives.
void Validate(store::Settings& settings, const Path& source) {
  const gflags::FlagSaver restore_flags;
  std::vector<std::string> names;
  for (const Flag& flag : StoredFlags()) names.push_back(flag.name);
  for (auto& [name, value] : settings) {
    if (std::ranges::count(names, name) == 0) {
      throw Error(source,
                  fmt::format("a run has no setting {}{}", Excerpt(name), DidYouMean(name, names)));
    }
    try {
      SetFlag(*FindSetting(name), value);
    } catch (const UsageError& error) {
      throw Error(source, error.cause());
    }
    value = FlagValue(name);
  }
}

// For a run without a manifest.
void AddWhatFilesShow(const store::Holdings& holdings, store::Settings& settings) {
  settings["board_size"] = std::to_string(holdings.input.board_size);
  settings["input_features"] = Name(holdings.input.features);
  settings["input_layout"] = Name(holdings.layout);
  if (holdings.komi) settings.try_emplace("komi", fmt::format("{}", *holdings.komi));
}

bool ShowsKomi(const store::Settings& settings) {
  const auto planes = settings.find("input_features");
  return planes == settings.end() || IsForAnyGame(go::ParseFeatureSet(planes->second));
}

bool HasGames(const store::RunDirectory& run) {
  return !store::NewestGames(run.selfplay(), 1, run.fs()).empty() || !ListChunks(run).empty();
}

void ReadRun(Invocation& invocation) {
  const Command& command = *invocation.command;
  invocation.stored.clear();
  invocation.holdings.reset();
  if (JoinsRun(invocation)) {
    invocation.stored = invocation.offered;
    return Validate(invocation.stored, "");
  }
  const bool has_run = invocation.Has("base_dir") || !invocation.Has(command.elsewhere);
  if (!has_run || std::ranges::none_of(command.flags, &Flag::is_inherited)) return;

  const store::RunDirectory run = RunDirectoryFromFlags();
  if (auto manifest = ReadManifest(run)) {
    invocation.stored = std::move(*manifest);
    Validate(invocation.stored, run.manifest());
    // A bootstrap that was told no komi leaves it to the first games.
    if (ShowsKomi(invocation.stored) || invocation.stored.contains("komi")) return;
    if (const auto komi = KomiOfGames(run)) invocation.stored["komi"] = fmt::format("{}", *komi);
    return;
  }
  invocation.stored = SettingsLastUsed(run);
  if (command.Find("komi") || command.Find("board_size")) invocation.holdings = SurveyRun(run);
  if (invocation.holdings) AddWhatFilesShow(*invocation.holdings, invocation.stored);
  // Only a run's owner may have the chunks made again.
  if (invocation.holdings && !command.owns_run && run.fs().Stat(run.ledger())) {
    invocation.holdings->only_imports = false;
  }
  Validate(invocation.stored, run.settings());
}

class Heir {
 public:
  explicit Heir(Invocation& invocation)
      : invocation_(invocation),
        stored_(invocation.stored),
        names_recipe_(invocation.Has("recipe")),
        recipe_(names_recipe_                ? FLAGS_recipe
                : stored_.contains("recipe") ? stored_.at("recipe")
                                             : DefaultRecipe()) {}

  void Decide(const Flag& flag) {
    const Setting setting = flag.setting();
    const std::optional<std::string> stored =
        flag.is_inherited() ? Stored(flag.name) : std::nullopt;
    const bool is_open = !invocation_.Has(flag.name);
    if (is_open && stored && Takes(setting, *stored)) {
      try {
        SetFlag(setting, *stored);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}, which the run has stored; give the flag", error.cause()));
      }
      invocation_.inherited.insert(flag.name);
    } else if (is_open) {
      PutFlag(flag.name, DefaultOf(flag, !flag.own || names_recipe_ ? recipe_ : "minigo"));
      // The checkpoint is then held against it.
      if (IsAskedForByRecipe(setting)) invocation_.given.insert(flag.name);
    }
    if (stored && stored != FlagValue(flag.name) && !flag.may_differ) NoteChange(setting, *stored);
  }

 private:
  std::optional<std::string> Stored(const std::string& name) const {
    if (stored_.contains(name)) return stored_.at(name);
    if (name == "rules" && !stored_.empty() && !only_imports()) return Name(go::Rules{});
    return std::nullopt;
  }

  bool only_imports() const { return invocation_.holdings && invocation_.holdings->only_imports; }

  // Another recipe's optimizer would ruin a trained network within a few steps.
  std::optional<std::string> RecipeOfTrainedNetwork() const {
    if (!command_.Find("from_model")) return std::nullopt;
    if (Stored("network") == "pooling" && Stored("batch_norm") == "false") {
      return ShowsKomi(stored_) ? "strong" : "fast";
    }
    const std::optional<net::Architecture> first = FirstArchitectureFromFlags(invocation_);
    if (!first || !first->pooling) return std::nullopt;
    return IsForAnyGame(first->input.features) && !first->batch_norm ? "strong" : "fast";
  }

  // The strong recipe stands on its own planes and network. With others, it is the fast one.
  std::string DefaultRecipe() const {
    if (command_.recipe == "minigo") return RecipeOfTrainedNetwork().value_or(command_.recipe);
    const auto is_other = [&](const char* name) {
      const auto value = invocation_.Has(name) ? FlagValue(name) : Stored(name);
      const bool was_no_choice = !invocation_.Has(name) && only_imports() && value == "agz";
      return value && value != FindSetting(name)->ValueIn("strong") && !was_no_choice;
    };
    const bool needs_batch_norm = invocation_.Has("gamma_penalty") && FLAGS_gamma_penalty > 0;
    const bool falls_back = is_other("input_features") || is_other("network") || needs_batch_norm;
    return command_.recipe == "strong" && falls_back ? "fast" : command_.recipe;
  }

  // Naming a recipe that is new to the run asks for its kind of planes and network.
  bool IsAskedForByRecipe(const Setting& setting) const {
    return names_recipe_ && Stored("recipe") != recipe_ && setting.is_fixed() &&
           setting.belongs_to_recipes() && setting.name != "trunk_layers" && Stored("board_size") &&
           !only_imports();
  }

  bool Takes(const Setting& setting, const std::string& stored) const {
    if (only_imports() && setting.group == Group::kData) {
      // Further games may be of any size, and planes that import chose by default were no choice.
      if (setting.name == "board_size") return command_.owns_run;
      return recipe_ == "minigo" || stored != "agz";
    }
    if (setting.is_fixed()) return !IsAskedForByRecipe(setting);
    const bool changes_recipe = names_recipe_ && Stored("recipe").value_or(recipe_) != recipe_;
    return !changes_recipe || !setting.belongs_to_recipes();
  }

  // Games of two komis would teach two values for the same planes.
  void CheckNewKomi(const std::string& stored) const {
    if (ShowsKomi(stored_) || only_imports()) return;
    const store::RunDirectory run = RunDirectoryFromFlags();
    const bool fills_run = command_.is_worker && FLAGS_output_dir.empty();
    const bool changes_run = command_.owns_run && invocation_.arguments.empty() && HasGames(run);
    if (!fills_run && !changes_run) return;
    throw UsageError(
        JoinsRun(invocation_) ? Path() : run.base(),
        fmt::format("--komi={} does not fit this run, which has {}, and whose planes ({}) cannot "
                    "show another; it needs a --base_dir of its own",
                    FlagValue("komi"), stored, stored_.at("input_features")));
  }

  // No planes show the rules.
  void CheckNewRules(const std::string& stored) const {
    const store::RunDirectory run = RunDirectoryFromFlags();
    const bool fills_run = command_.is_worker && FLAGS_output_dir.empty();
    const bool changes_run = command_.owns_run && invocation_.arguments.empty();
    const bool is_bound = fills_run && (JoinsRun(invocation_) || run.fs().Stat(run.manifest()));
    if (!is_bound && !((fills_run || changes_run) && HasGames(run))) return;
    throw UsageError(JoinsRun(invocation_) ? Path() : run.base(),
                     fmt::format("--rules={} does not fit this run, which has {}; other rules need "
                                 "a --base_dir of their own",
                                 FLAGS_rules, stored));
  }

  void NoteChange(const Setting& setting, const std::string& stored) const {
    const std::string value = FlagValue(setting.name);
    if (setting.name == "komi") CheckNewKomi(stored);
    if (!setting.is_fixed()) {
      LOG(INFO) << fmt::format(
          "Changing --{} from {} to {} for {}", setting.name, stored, value,
          command_.owns_run && invocation_.arguments.empty() ? "the run" : "this command only");
    }
    if (setting.name == "rules") CheckNewRules(stored);
    if (setting.group != Group::kData) return;
    if (only_imports() && (setting.name != "board_size" || !command_.owns_run)) return;
    if (JoinsRun(invocation_)) {
      throw UsageError(
          fmt::format("--{}={} does not fit the run, which has {}", setting.name, value, stored));
    }
    const Path witness =
        invocation_.holdings ? invocation_.holdings->witness : RunDirectoryFromFlags().manifest();
    throw UsageError(
        witness,
        fmt::format("--{}={}{} does not fit this run, which has {}; another needs a "
                    "--base_dir of its own",
                    setting.name, value,
                    IsAskedForByRecipe(setting) ? ", of --recipe=" + recipe_ + "," : "", stored));
  }

  Invocation& invocation_;
  const Command& command_ = *invocation_.command;
  const store::Settings& stored_;
  const bool names_recipe_;
  const std::string recipe_;
};

}  // namespace

bool JoinsRun(const Invocation& invocation) {
  return invocation.command->Find("server") && (!FLAGS_server.empty() || !FLAGS_bucket.empty());
}

void ApplyDefaults(const Command& command) {
  for (const Flag& flag : command.flags) PutFlag(flag.name, DefaultOf(flag, command.recipe));
}

void Inherit(Invocation& invocation) {
  ReadRun(invocation);
  invocation.inherited.clear();
  Heir heir(invocation);
  for (const Flag& flag : invocation.command->flags) {
    if (FindSetting(flag.name)->is_stored()) heir.Decide(flag);
  }
}

store::Settings SettingsToStore(const Invocation& invocation) {
  // Unless bootstrap is told the recipe, the command that trains first brings its own.
  const bool is_whole = invocation.command->name != "bootstrap" || invocation.Knows("recipe") ||
                        FLAGS_recipe != "minigo";
  store::Settings settings;
  for (const Setting& setting : AllSettings()) {
    const bool is_decided =
        is_whole || setting.is_fixed() || setting.name == "rules" || invocation.Knows(setting.name);
    if (setting.is_stored() && is_decided) settings[setting.name] = FlagValue(setting.name);
  }
  // Workers of earlier releases can then still join.
  if (store::RulesIn(settings) == go::Rules{}) settings.erase("rules");
  return settings;
}

std::optional<store::RecordForm> FormIn(const store::Settings& settings) {
  for (const Flag& flag : FlagsOf({Group::kData})) {
    if (!settings.contains(flag.name)) return std::nullopt;
  }
  const bool has_one_komi = !ShowsKomi(settings) && settings.contains("komi");
  return store::RecordForm{
      .shape = {ParseNumber<int>(settings.at("board_size")).value_or(0),
                NumPlanes(go::ParseFeatureSet(settings.at("input_features")))},
      .layout = go::ParseLayout(settings.at("input_layout")),
      .komi = has_one_komi ? ParseNumber<float>(settings.at("komi")) : std::nullopt,
      .rules = Name(store::RulesIn(settings))};
}

}  // namespace kifumill::cli
