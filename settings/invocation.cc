#include "settings/invocation.h"

#include <glog/logging.h>

#include "base/text.h"
#include "net/network.h"
#include "settings/options/network.h"
#include "settings/options/process.h"
#include "settings/saved_settings.h"
#include "settings/spelling.h"
#include "store/chunks.h"
#include "store/games.h"
#include "train/bootstrap.h"
#include "train/start.h"

#include <algorithm>
#include <array>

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

// A run of Minigo's, or of a release before manifests, has only its files to go by.
void ReadRunWithoutManifest(const store::RunDirectory& run, Invocation& invocation) {
  const Command& command = *invocation.command;
  store::Settings stored = SettingsLastUsed(run);
  std::optional<store::RunSurvey>& survey = invocation.facts.survey;
  if (command.Find("komi") || command.Find("board_size")) survey = SurveyRun(run);
  if (survey) {
    stored["board_size"] = std::to_string(survey->input.board_size);
    stored["input_features"] = Name(survey->input.features);
    stored["input_layout"] = Name(survey->layout);
    if (survey->komi) stored.try_emplace("komi", fmt::format("{}", *survey->komi));
    // Only a run's owner may have the chunks made again.
    if (!command.owns_run && run.fs().Stat(run.ledger())) survey->only_imports = false;
  }
  invocation.stored = CheckedManifest(std::move(stored), run.settings());
}

void ReadRun(const store::RunDirectory& run, Invocation& invocation) {
  // Listing a large run takes long, and only a change of these two depends on its games.
  if (invocation.flags.contains("komi") || invocation.flags.contains("rules")) {
    invocation.facts.has_games =
        !store::NewestGames(run.selfplay(), 1, run.fs()).empty() || !ListChunks(run).empty();
  }
  const std::optional<store::Settings> manifest = ReadManifest(run);
  if (!manifest) return ReadRunWithoutManifest(run, invocation);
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
  // Minigo's checkpoints state neither of these.
  for (const char* name : {"input_layout", "use_swish"}) {
    if (asked.Has(name) || !invocation.stored.contains(name)) continue;
    asked.Set(name, invocation.stored.at(name), Origin::kRun);
  }
  const auto read = [&](const core::Checkpoint& checkpoint) {
    const net::Network network(checkpoint, ArchitectureFrom(asked));
    invocation.facts.checkpoint = {checkpoint.prefix(), network.architecture(), network.komi()};
  };
  const store::RunDirectory run = RunDirectoryFrom(asked);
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

}  // namespace

Invocation Invoke(const Given& given, const store::Settings& offered) {
  const Command& command = *given.command;
  const Settings asked = WithoutRun(given);
  const store::RunDirectory run = RunDirectoryFrom(asked);
  Invocation invocation = {given};
  RunFacts& facts = invocation.facts;
  facts.threads = ThreadsFrom(asked);
  const bool has_run = asked.Has("base_dir") || !asked.Has(command.elsewhere);
  if (JoinsRun(given)) {
    invocation.stored = CheckedManifest(offered, "");
  } else if (has_run && std::ranges::any_of(command.flags, &Flag::is_inherited)) {
    ReadRun(run, invocation);
  }
  // A manifest describes the network well enough to show it, even if that is PyTorch's.
  if (command.Find("from_model") && !(command.only_shows && facts.has_manifest)) {
    ReadStartOfTraining(asked, invocation);
  }

  Resolution resolution = Resolve(given, invocation.stored, facts);
  // Reading every import takes long, and only planes that do not show the komi call for it.
  if (given.owns_run() && facts.only_imports() &&
      !IsForAnyGame(go::ParseFeatureSet(resolution.settings.input_features))) {
    facts.imports = importer::TermsOfImports(run);
    resolution = Resolve(given, invocation.stored, facts);
  }
  for (const std::string& note : resolution.notes) LOG_IF(INFO, !command.only_shows) << note;
  invocation.settings = std::move(resolution.settings);
  return invocation;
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
                            settings.OriginOf(setting.name) == Origin::kImports;
    if (setting.is_stored() && is_decided) manifest[setting.name] = settings.Text(setting.name);
  }
  // Workers of earlier releases can then still join.
  if (store::RulesIn(manifest) == go::Rules{}) manifest.erase("rules");
  return manifest;
}

std::optional<store::RecordForm> FormIn(const store::Settings& manifest) {
  for (const Flag& flag : FlagsOf({Group::kData})) {
    if (!manifest.contains(flag.name)) return std::nullopt;
  }
  const bool has_one_komi = !ShowsKomi(manifest) && manifest.contains("komi");
  return store::RecordForm{
      .shape = {ParseNumber<int>(manifest.at("board_size")).value_or(0),
                NumPlanes(go::ParseFeatureSet(manifest.at("input_features")))},
      .layout = go::ParseLayout(manifest.at("input_layout")),
      .komi = has_one_komi ? ParseNumber<float>(manifest.at("komi")) : std::nullopt,
      .rules = Name(store::RulesIn(manifest))};
}

}  // namespace kifumill::settings
