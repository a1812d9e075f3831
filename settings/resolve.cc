#include "settings/resolve.h"

#include "settings/implications.h"
#include "settings/options/network.h"
#include "settings/options/process.h"

namespace kifumill::settings {
namespace {

void SetDefault(Settings& settings, const Flag& flag, std::string_view recipe) {
  const std::optional<std::string> of_recipe = FindSetting(flag.name)->ValueIn(recipe);
  settings.Set(flag.name,
               of_recipe.value_or(flag.default_value.value_or(Settings().Text(flag.name))),
               of_recipe && flag.name != "recipe" ? Origin::kRecipe : Origin::kDefault);
}

// Chooses between the user, the run and the recipe, one setting at a time.
class Resolver {
 public:
  Resolver(const Given& given, const store::Settings& manifest, const RunFacts& facts)
      : given_(given), manifest_(manifest), facts_(facts) {
    recipe_ = names_recipe_ ? settings_.recipe : Stored("recipe").value_or(UnnamedRecipe());
  }

  Resolution Resolve() {
    for (const Flag& flag : command_.flags) {
      if (FindSetting(flag.name)->is_stored()) Decide(flag);
    }
    if (settings_.OriginOf("recipe") == Origin::kDefault && recipe_ != command_.recipe &&
        command_.owns_run) {
      settings_.Set("recipe", recipe_, Origin::kImplied);
      notes_.push_back(fmt::format("Taking --recipe={}, which suits the {}", recipe_,
                                   recipe_ == "general" ? "game" : "network"));
    }
    const Settings decided = settings_;
    ApplyImplications(given_, manifest_, facts_, settings_);
    NoteImpliedChanges(decided);
    NoteIdleTemperature();
    return {settings_, notes_};
  }

 private:
  void Decide(const Flag& flag) {
    const Setting setting = flag.setting();
    const std::optional<std::string> stored =
        flag.is_inherited() ? Stored(flag.name) : std::nullopt;
    const bool is_open = !settings_.Has(flag.name);
    if (is_open && stored && Takes(setting, *stored)) {
      try {
        settings_.Set(flag.name, Checked(setting, *stored), Origin::kRun);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}, which the run has stored; give the flag", error.cause()));
      }
    } else if (is_open) {
      SetDefault(settings_, flag, !flag.own || names_recipe_ ? recipe_ : "minigo");
      // The recipe's value counts as given, so that a checkpoint that contradicts it is refused.
      if (IsAskedForByRecipe(setting)) {
        settings_.Set(flag.name, settings_.Text(flag.name), Origin::kGiven);
      }
    }
    if (stored && stored != settings_.Text(flag.name) && !flag.may_differ) {
      CheckChange(setting, *stored);
    }
  }

  std::optional<std::string> Stored(const std::string& name) const {
    if (manifest_.contains(name)) return manifest_.at(name);
    if (name == "game" && !manifest_.empty()) return std::string(game::kGo);
    if (FindSetting(name)->GoesWithoutSaying(manifest_)) return Settings().Text(name);
    if (name == "rules" && !manifest_.empty() && !facts_.only_imports()) return Name(go::Rules{});
    return std::nullopt;
  }

  // Another recipe's optimizer would ruin a trained network within a few steps.
  std::optional<std::string> RecipeOfTrainedNetwork() const {
    if (!command_.Find("from_model")) return std::nullopt;
    if (Stored("network") == "pooling" && Stored("batch_norm") == "false") {
      return ShowsKomi(manifest_) ? "strong" : "fast";
    }
    std::optional<net::Architecture> first;
    if (facts_.checkpoint && !settings_.checkpoint.empty()) first = facts_.checkpoint->architecture;
    if (const auto& model = facts_.first_model) first = Thawed(settings_, *model, model->input);
    if (!first || !first->pooling) return std::nullopt;
    return ShowsKomi(first->input.features) && !first->batch_norm ? "strong" : "fast";
  }

  bool IsOfGo() const {
    if (settings_.Has("game")) return settings_.game == game::kGo;
    if (const std::optional<std::string> stored = Stored("game")) return stored == game::kGo;
    if (facts_.checkpoint) return !facts_.checkpoint->architecture.input.other_game;
    return !facts_.first_model || !facts_.first_model->input.other_game;
  }

  // The recipe of a run that names none. The strong one needs its own planes and network, so a run
  // that already has others goes on by the fast one.
  std::string UnnamedRecipe() const {
    if (!IsOfGo()) return "general";
    if (command_.recipe == "minigo") return RecipeOfTrainedNetwork().value_or(command_.recipe);
    const auto run_has_other = [&](const char* name) {
      const std::optional<std::string> stored = Stored(name);
      if (!stored || stored == FindSetting(name)->ValueIn("strong")) return false;
      if (settings_.Has(name) && stored != settings_.Text(name)) return false;
      return !AreDefaultPlanesOfImports(*stored);
    };
    return run_has_other("input_features") || run_has_other("network") ? "fast" : command_.recipe;
  }

  // Import writes these planes unless it is told otherwise, so they say nothing of the user's wish.
  bool AreDefaultPlanesOfImports(std::string_view stored) const {
    return facts_.only_imports() && stored == "agz";
  }

  // Naming a recipe that is new to the run asks for its kind of planes and network.
  bool IsAskedForByRecipe(const Setting& setting) const {
    return names_recipe_ && Stored("recipe") != recipe_ && setting.is_fixed() &&
           setting.belongs_to_recipes() && setting.name != "trunk_layers" && Stored("board_size") &&
           !facts_.only_imports() && IsOfGo();
  }

  // Whether the run's value comes before the recipe's.
  bool Takes(const Setting& setting, const std::string& stored) const {
    if (facts_.only_imports() && setting.group == Group::kData) {
      // Further imports may be of any size.
      if (setting.name == "board_size") return command_.owns_run;
      return recipe_ == "minigo" || !AreDefaultPlanesOfImports(stored);
    }
    if (setting.is_fixed()) return !IsAskedForByRecipe(setting);
    const bool changes_recipe = names_recipe_ && Stored("recipe").value_or(recipe_) != recipe_;
    return !changes_recipe || !setting.belongs_to_recipes();
  }

  bool FillsRun() const { return command_.is_worker && settings_.output_dir.empty(); }
  Path RunForMessage() const {
    return JoinsRun(given_) ? Path() : RunDirectoryFrom(settings_).base();
  }

  // Games of two komis would teach two values for the same planes.
  void CheckNewKomi(const std::string& stored) const {
    if (ShowsKomi(manifest_) || facts_.only_imports()) return;
    if (!FillsRun() && !(given_.owns_run() && facts_.has_games)) return;
    throw UsageError(
        RunForMessage(),
        fmt::format("--komi={} does not fit this run, which has {}, and whose planes ({}) cannot "
                    "show another; it needs a --base_dir of its own",
                    settings_.komi, stored, manifest_.at("input_features")));
  }

  // No planes show the rules.
  void CheckNewRules(const std::string& stored) const {
    const bool is_bound = FillsRun() && (JoinsRun(given_) || facts_.has_manifest);
    if (!is_bound && !((FillsRun() || given_.owns_run()) && facts_.has_games)) return;
    throw UsageError(RunForMessage(),
                     fmt::format("--rules={} does not fit this run, which has {}; other rules need "
                                 "a --base_dir of their own",
                                 settings_.rules, stored));
  }

  void NoteChange(const std::string& name, const std::string& stored) {
    notes_.push_back(fmt::format("Changing --{} from {} to {} for {}", name, stored,
                                 settings_.Text(name),
                                 given_.owns_run() ? "the run" : "this command only"));
  }

  void NoteImpliedChanges(const Settings& decided) {
    for (const Flag& flag : command_.flags) {
      if (decided.OriginOf(flag.name) != Origin::kRun) continue;
      if (settings_.OriginOf(flag.name) != Origin::kImplied) continue;
      NoteChange(flag.name, decided.Text(flag.name));
      notes_.back() += flag.name == "mature_steps"
                           ? ", so no model searches twice --num_readouts any more"
                           : ", as the other settings or the network demand";
    }
  }

  void NoteIdleTemperature() {
    if (!settings_.Has("gumbel_temperature") || settings_.gumbel_temperature == 0) return;
    if (settings_.mature_steps == 0 || settings_.Has("mature_steps")) return;
    notes_.push_back(fmt::format(
        "--gumbel_temperature holds only for models of under {} steps, unless --mature_steps=0",
        settings_.mature_steps));
  }

  // Refuses a value that differs from the run's, or notes it.
  void CheckChange(const Setting& setting, const std::string& stored) {
    const std::string value = settings_.Text(setting.name);
    if (setting.name == "komi") CheckNewKomi(stored);
    if (setting.name == "rules") CheckNewRules(stored);
    if (!setting.is_fixed()) NoteChange(setting.name, stored);
    if (setting.group != Group::kData) return;
    const bool binds_imports =
        setting.name == "game" || (setting.name == "board_size" && command_.owns_run);
    if (facts_.only_imports() && !binds_imports) return;
    if (JoinsRun(given_)) {
      throw UsageError(
          fmt::format("--{}={} does not fit the run, which has {}", setting.name, value, stored));
    }
    throw UsageError(
        facts_.survey ? facts_.survey->shown_by : RunDirectoryFrom(settings_).manifest(),
        fmt::format("--{}={}{} does not fit this run, which has {}; another needs a "
                    "--base_dir of its own",
                    setting.name, value,
                    IsAskedForByRecipe(setting) ? ", of --recipe=" + recipe_ + "," : "", stored));
  }

  const Given& given_;
  const store::Settings& manifest_;
  const RunFacts& facts_;
  const Command& command_ = *given_.command;
  const bool names_recipe_ = given_.flags.contains("recipe");
  Settings settings_ = WithoutRun(given_);
  std::string recipe_;
  std::vector<std::string> notes_;
};

}  // namespace

Resolution Resolve(const Given& given, const store::Settings& manifest, const RunFacts& facts) {
  return Resolver(given, manifest, facts).Resolve();
}

Settings WithoutRun(const Given& given) {
  Settings settings;
  for (const Flag& flag : given.command->flags) SetDefault(settings, flag, given.command->recipe);
  for (const auto& [name, text] : given.flags) settings.Set(name, text, Origin::kGiven);
  return settings;
}

bool JoinsRun(const Given& given) {
  const auto names = [&](const char* flag) {
    return given.flags.contains(flag) && !given.flags.at(flag).empty();
  };
  return given.command->is_worker && (names("server") || names("bucket"));
}

bool ShowsKomi(const store::Settings& manifest) {
  const auto planes = manifest.find("input_features");
  return planes == manifest.end() || ShowsKomi(game::ParseFeatureSet(planes->second));
}

}  // namespace kifumill::settings
