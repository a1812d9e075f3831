#include "settings/invocation.h"

#include <glog/logging.h>

#include "base/text.h"
#include "net/network.h"
#include "net/symmetric_weights.h"
#include "settings/options/network.h"
#include "settings/options/process.h"
#include "settings/spelling.h"
#include "store/chunks.h"
#include "store/games.h"
#include "train/bootstrap.h"
#include "train/start.h"

#include <algorithm>
#include <array>
#include "games/catalog.h"
#include "settings/older_runs.h"
#include "settings/options/game.h"

namespace kifumill::settings {
namespace {

store::Settings CheckedManifest(store::Settings manifest, const Path& source) {
  std::vector<std::string> names;
  for (const Flag& flag : StoredFlags()) names.push_back(flag.name);
  for (auto& [name, value] : manifest) {
    if (std::ranges::count(names, name) == 0) {
      throw Error(source,
                  fmt::format("a run has no setting {}{}", Excerpt(name), DidYouMean(name, names)));
    }
    try {
      value = Checked(*FindSetting(name), value);
    } catch (const UsageError& error) {
      throw Error(source, error.cause());
    }
  }
  return manifest;
}

void OfferGamesOf(const Given& given, const Settings& asked) {
  OfferGameAt(RunDirectoryFrom(asked).base());
  for (const std::string& path : {asked.model, asked.from_model, asked.checkpoint, asked.convert}) {
    if (!path.empty()) OfferGameAt(path);
  }
  // The rest may be a great many files of records.
  if (!given.arguments.empty()) OfferGameAt(given.arguments[0]);
}

void ReadRun(const store::RunDirectory& run, Invocation& invocation) {
  // Listing a large run takes long, and its games matter only if the komi or the rules change.
  if (invocation.flags.contains("komi") || invocation.flags.contains("rules")) {
    invocation.facts.has_games =
        !store::NewestGames(run.selfplay(), 1, run.fs()).empty() || !ListChunks(run).empty();
  }
  const std::optional<store::Settings> manifest = ReadManifest(run);
  if (!manifest) {
    invocation.stored =
        CheckedManifest(InferManifest(run, *invocation.command, invocation.facts), run.settings());
    return;
  }
  invocation.facts.has_manifest = true;
  invocation.stored = CheckedManifest(*manifest, run.manifest());
  // A bootstrap that was told no komi leaves it to the first games.
  if (ShowsKomi(invocation.stored) || invocation.stored.contains("komi")) return;
  if (const auto komi = KomiOfGames(run)) invocation.stored["komi"] = fmt::format("{}", *komi);
}

void ReadStartOfTraining(Settings asked, Invocation& invocation) {
  if (!asked.checkpoint.empty() && !asked.from_model.empty()) {
    throw UsageError("--checkpoint and --from_model exclude each other");
  }
  // Minigo's checkpoints state neither their layout nor their activation.
  for (const char* name : {"input_layout", "use_swish"}) {
    if (asked.Has(name) || !invocation.stored.contains(name)) continue;
    asked.Set(name, invocation.stored.at(name), Origin::kRun);
  }
  const auto read = [&](const core::Checkpoint& checkpoint) {
    const net::Network network(checkpoint, ArchitectureFrom(asked));
    invocation.facts.checkpoint = {checkpoint.prefix(), network.architecture(), network.komi(),
                                   network.provenance(), IsSymmetric(network)};
  };
  const store::RunDirectory run = RunDirectoryFrom(asked);
  if (invocation.command->only_shows && invocation.facts.has_manifest) {
    // A run that PyTorch trains, or that nobody does, has settings to show too.
    int damaged = 0;
    const std::optional<core::Checkpoint> last = train::LastTrained(run, damaged);
    if (last && !last->entries().contains(net::kExternalStateName)) read(*last);
    return;
  }
  const Path named = asked.checkpoint.empty() ? Path() : CheckpointAt(asked.checkpoint);
  if (invocation.command->only_begins_run) train::CheckNotBegun(run);
  if (const auto start = invocation.owns_run() ? train::FindStart(run, named) : std::nullopt) {
    LOG_IF(WARNING, !asked.from_model.empty())
        << "The run has begun, so --from_model is passed over";
    LOG_IF(INFO, start->resumes && !named.empty())
        << "The run has been trained, so --checkpoint is passed over; 'kifumill rollback' goes "
           "back";
    read(start->checkpoint);
  } else if (!named.empty()) {
    read(core::Checkpoint(named));
  } else if (!asked.from_model.empty()) {
    invocation.facts.first_model = FirstModelFrom(asked);
  }
}

// The code of any game that `given` names has been loaded.
Invocation InvokeLoaded(const Given& given, const store::Settings& offered) {
  const Command& command = *given.command;
  const Settings asked = WithoutRun(given);
  const store::RunDirectory run = RunDirectoryFrom(asked);
  Invocation invocation = {given};
  RunFacts& facts = invocation.facts;
  if (!JoinsRun(given)) OfferGamesOf(given, asked);
  const bool has_run = asked.Has("base_dir") || !asked.Has(command.elsewhere);
  if (JoinsRun(given)) {
    invocation.stored = CheckedManifest(offered, "");
  } else if (has_run && std::ranges::any_of(command.flags, &Flag::is_inherited)) {
    ReadRun(run, invocation);
  }
  CheckOwnGame(invocation.stored, JoinsRun(given) ? Path() : run.base());
  if (command.Find("from_model")) ReadStartOfTraining(asked, invocation);

  Resolution resolution = Resolve(given, invocation.stored, facts);
  // Reading every import takes long, and only planes that do not show the komi call for it.
  if (given.owns_run() && facts.only_imports() &&
      !ShowsKomi(game::ParseFeatureSet(resolution.settings.input_features))) {
    facts.imports = importer::TermsOfImports(run);
    resolution = Resolve(given, invocation.stored, facts);
  }
  for (const std::string& note : resolution.notes) LOG_IF(INFO, !command.only_shows) << note;
  invocation.settings = std::move(resolution.settings);
  return invocation;
}

}  // namespace

Invocation Invoke(const Given& given, const store::Settings& offered) {
  return InvokeLoaded(WithGameLoaded(given), offered);
}

bool IsRun(const store::RunDirectory& run) {
  return std::ranges::any_of(std::array{run.manifest(), run.models(), run.selfplay(), run.chunks()},
                             [&](const Path& part) { return run.fs().Stat(part).has_value(); });
}

void CheckIsRun(const store::RunDirectory& run) {
  if (IsRun(run)) return;
  throw Error(absolute(run.base()).lexically_normal(),
              "no such run directory: there is no manifest.json, models or data/selfplay here");
}

store::Settings SettingsToStore(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  // Unless bootstrap is told the recipe, the command that trains first brings its own.
  const bool is_whole = !invocation.command->only_begins_run || settings.Knows("recipe") ||
                        settings.recipe != "minigo";
  store::Settings manifest;
  for (const Setting& setting : AllSettings()) {
    const bool is_decided = is_whole || setting.is_fixed() || settings.Knows(setting.name) ||
                            setting.name == "rules" ||
                            settings.OriginOf(setting.name) == Origin::kImports;
    if (setting.is_stored() && is_decided) manifest[setting.name] = settings.Text(setting.name);
  }
  // Workers of earlier releases can then still join.
  if (store::RulesIn(manifest) == go::Rules{}) manifest.erase("rules");
  for (const char* name : {"game", "random_start_pct"}) {
    const std::string unsaid =
        FindSetting(name)->ValueIn(settings.recipe).value_or(Settings().Text(name));
    if (settings.Text(name) == unsaid && unsaid == Settings().Text(name)) manifest.erase(name);
  }
  for (const Setting& setting : AllSettings()) {
    if (!setting.GoesWithoutSaying(manifest)) continue;
    if (settings.Text(setting.name) == Settings().Text(setting.name)) manifest.erase(setting.name);
  }
  if (settings.game != game::kGo) manifest.erase("komi");
  StateOwnGame(manifest);
  return manifest;
}

std::optional<store::RecordForm> FormIn(const store::Settings& manifest) {
  for (const char* name : {"board_size", "input_features", "input_layout"}) {
    if (!manifest.contains(name)) return std::nullopt;
  }
  game::InputFormat input = {ParseNumber<int>(manifest.at("board_size")).value_or(0),
                             game::ParseFeatureSet(manifest.at("input_features"))};
  if (store::GameIn(manifest) != game::kGo) {
    input =
        game::InputFormat::Of(games::Find(manifest.at("game"), input.board_size), input.features);
  }
  const bool has_one_komi = !ShowsKomi(manifest) && manifest.contains("komi");
  return store::RecordForm{
      .shape = preprocessing::ExampleShape::Of(input),
      .layout = game::ParseLayout(manifest.at("input_layout")),
      .komi = has_one_komi ? ParseNumber<float>(manifest.at("komi")) : std::nullopt,
      .rules = Name(store::RulesIn(manifest))};
}

}  // namespace kifumill::settings
