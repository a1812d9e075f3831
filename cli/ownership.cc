#include "cli/ownership.h"

#include <glog/logging.h>

#include <ranges>
#include "base/text.h"
#include "cli/options/network.h"
#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "cli/options/training.h"
#include "cli/settings/inheritance.h"
#include "cli/settings/saved_settings.h"
#include "gather/gatherer.h"
#include "import/new_planes.h"
#include "net/thawing.h"
#include "selfplay/start.h"
#include "store/model_names.h"
#include "train/start.h"

namespace kifumill::cli {
namespace {

bool HasOnlyImports(const Invocation& invocation) {
  return invocation.holdings && invocation.holdings->only_imports;
}

// Chunks hold the planes of their games, so those that gather has made of imports must give way.
void GiveImportsPlanes(const store::RunDirectory& run, const store::Holdings& holdings,
                       const net::Architecture& architecture, const std::stop_token& stop) {
  const bool differs = holdings.input.features != architecture.input.features ||
                       holdings.layout != architecture.layout;
  if (differs && run.fs().Stat(run.ledger())) {
    const Path aside = fmt::format("{}-{}-{}", run.chunks().string(), Name(holdings.input.features),
                                   UnixMicros() / 1'000'000);
    gather::SetChunksAside(run, aside);
    LOG(INFO) << "The imports are gathered again. Their earlier chunks are in " << aside.string()
              << ", which the run does not need";
  }
  const int64_t files = importer::GiveImportsPlanes(run, architecture.input.features,
                                                    architecture.layout, ThreadsFromFlags(), stop);
  LOG_IF(INFO, files > 0) << "Gave " << Counted(files, "imported file") << " the run's planes, "
                          << Name(architecture.input.features);
}

// The flags describe the network of `source` by now.
void CheckFitsData(const Invocation& invocation, const Path& source,
                   const net::Architecture& architecture) {
  for (const Flag& flag : FlagsOf({Group::kData})) {
    const auto stored = invocation.stored.find(flag.name);
    if (stored == invocation.stored.end() || stored->second == FlagValue(flag.name)) continue;
    if (HasOnlyImports(invocation) && flag.name != "board_size") continue;
    throw UsageError(source,
                     fmt::format("its network ({}) does not fit this run, which has --{}={}",
                                 Describe(architecture), flag.name, stored->second));
  }
}

void AdoptCheckpoint(const Invocation& invocation, const core::Checkpoint& checkpoint) {
  const net::Network network(checkpoint, ArchitectureFromFlags());
  AdoptArchitecture(invocation, network.architecture());
  CheckFitsData(invocation, checkpoint.prefix(), network.architecture());
  if (network.komi() && !invocation.Knows("komi")) {
    PutFlag("komi", fmt::format("{}", *network.komi()));
  }
}

// Unless told otherwise, the run has the model's board and komi.
std::shared_ptr<const net::Model> AdoptFirstModel(const Invocation& invocation) {
  auto model = FirstModelFromFlags();
  const go::InputFormat wanted = {
      invocation.Knows("board_size") ? FLAGS_board_size : model->input.board_size,
      go::ParseFeatureSet(FLAGS_input_features)};
  const net::Architecture architecture = AdoptModel(invocation, *model, wanted);
  CheckFitsData(invocation, FLAGS_from_model, architecture);
  // On trial, so that weights that do not fit are refused before anything is written.
  NamingFile(FLAGS_from_model, [&] { Thaw(*model, architecture, /*seed=*/0); });
  if (model->komi && wanted.board_size == model->input.board_size && !invocation.Knows("komi")) {
    PutFlag("komi", fmt::format("{}", *model->komi));
  }
  return model;
}

void SettleImportedRules(const Invocation& invocation,
                         const std::map<std::string, int64_t>& games) {
  const auto all_count_like = [&](const std::string& name) {
    return std::ranges::all_of(games | std::views::keys, [&](const std::string& other) {
      return go::ParseRules(other).CountsLike(go::ParseRules(name));
    });
  };
  if (all_count_like(FLAGS_rules)) return;
  const std::string& first = games.begin()->first;
  if (!invocation.Has("rules") && all_count_like(first)) return PutFlag("rules", first);
  throw UsageError(
      RunDirectoryFromFlags().selfplay() / store::kImportedModel,
      fmt::format("the rules are {}, but a run on the planes {} knows only one way of counting{}. "
                  "Give --recipe=strong, which takes any; or bootstrap another --base_dir with the "
                  "--rules that you want, and import there, which skips the others",
                  fmt::join(games | std::views::keys, ", "), FLAGS_input_features,
                  invocation.Has("rules") ? ", here that of " + FLAGS_rules : ""));
}

// A recipe's variety of games lies idle under planes that cannot show it, and whoever names a komi
// for a new run gets just that one.
void SettleVariety(const Invocation& invocation) {
  const bool is_possible = IsForAnyGame(go::ParseFeatureSet(FLAGS_input_features));
  const bool names_komi = invocation.Has("komi") && !invocation.Knows("komi_spread");
  for (const char* name : {"komi_spread", "handicap_pct"}) {
    if (!invocation.Has(name) && (names_komi || !is_possible)) PutFlag(name, "0");
  }
}

}  // namespace

void SettleScale(const Invocation& invocation, int threads, std::optional<Seconds> duration) {
  if (FLAGS_recipe != "strong") return;
  const auto propose = [&](const char* name, int value) {
    if (!invocation.Knows(name)) PutFlag(name, std::to_string(value));
  };
  // Training stops gaining from cores, so those beyond would wait. They search deeper instead.
  propose("num_readouts", std::min(FLAGS_num_readouts * ((threads + 7) / 8), 128));
  // Twice the width costs about 2.6 times the time, which only a long run can spare.
  const bool is_long = duration && *duration * threads >= std::chrono::hours(12);
  if (is_long && FLAGS_from_model.empty() && FLAGS_checkpoint.empty()) {
    propose("conv_width", 64);
    propose("window", 1'500'000);
  }
}

void SettleImportedTerms(const Invocation& invocation) {
  if (!HasOnlyImports(invocation) || IsForAnyGame(go::ParseFeatureSet(FLAGS_input_features)))
    return;
  const store::RunDirectory run = RunDirectoryFromFlags();
  const auto [komis, rules] = importer::TermsOfImports(run);
  SettleImportedRules(invocation, rules);
  if (komis.empty()) return;
  const float first = komis.begin()->first;
  if (komis.size() == 1 && (!invocation.Has("komi") || FLAGS_komi == first)) {
    return PutFlag("komi", fmt::format("{}", first));
  }
  std::vector<std::string> counts;
  for (const auto& [komi, games] : komis | std::views::take(8)) {
    counts.push_back(fmt::format("{} in {}", komi, Counted(games, "game")));
  }
  throw UsageError(
      run.selfplay() / store::kImportedModel,
      fmt::format("the komi is {}, but a run on the planes {} knows only one{}. Give "
                  "--recipe=strong, which takes any; or bootstrap another --base_dir with the "
                  "--komi that you want, and import there, which skips the others",
                  fmt::join(counts, ", "), FLAGS_input_features,
                  invocation.Has("komi") ? ", here " + FlagValue("komi") : ""));
}

void SettleGrowth(const Invocation& invocation) {
  if (invocation.Has("trunk_layers") && !invocation.Knows("grow_to")) PutFlag("grow_to", "0");
}

RunPlan PlanRun(const Invocation& invocation) {
  SettleGrowth(invocation);
  SettleMaturity(invocation);
  DurationFlag("max_chunk_age");
  const Path named = TrainerFromFlags(invocation).checkpoint;
  std::shared_ptr<const net::Model> first_model;
  if (const auto start = train::FindStart(RunDirectoryFromFlags(), named)) {
    LOG_IF(WARNING, !FLAGS_from_model.empty())
        << "The run has begun, so --from_model is passed over";
    LOG_IF(INFO, start->resumes && !named.empty())
        << "The run has been trained, so --checkpoint is passed over; 'kifumill rollback' goes "
           "back";
    AdoptCheckpoint(invocation, start->checkpoint);
  } else if (!FLAGS_from_model.empty()) {
    first_model = AdoptFirstModel(invocation);
  }
  SettleVariety(invocation);
  SettleImportedTerms(invocation);
  RunPlan plan = {.trainer = TrainerFromFlags(invocation), .manifest = SettingsToStore(invocation)};
  plan.trainer.first_model = first_model;
  const net::Architecture& architecture = plan.trainer.architecture;
  CheckArchitecture(architecture);
  CheckPlayable(GameFromFlags(), architecture.input.features, architecture.fits_every_board());
  return plan;
}

store::RunOwner TakeOver(const Invocation& invocation, const RunPlan& plan,
                         const std::stop_token& stop) {
  CheckCanListen();
  store::RunOwner owner(RunDirectoryFromFlags());
  if (HasOnlyImports(invocation)) {
    GiveImportsPlanes(owner.run(), invocation.holdings.value(), plan.trainer.architecture, stop);
  }
  const bool changes = plan.manifest != invocation.stored;
  if (changes || !owner.run().fs().Stat(owner.run().manifest())) owner.StoreManifest(plan.manifest);
  SaveSettings(invocation, owner.run());
  return owner;
}

void UndoTrainingSettings(const Invocation& invocation, const RunPlan& plan,
                          const store::RunOwner& owner) {
  store::Settings earlier = plan.manifest;
  for (const Flag& flag : FlagsOf({Group::kRecipe, Group::kTraining})) {
    if (invocation.stored.contains(flag.name)) earlier[flag.name] = invocation.stored.at(flag.name);
  }
  if (earlier == plan.manifest) return;
  owner.StoreManifest(earlier);
  LOG(WARNING) << "The run has its earlier settings for training again";
}

int AsOwner(const Invocation& invocation, const RunPlan& plan, const std::stop_token& stop,
            const std::function<int(store::RunOwner&)>& work) {
  store::RunOwner owner = TakeOver(invocation, plan, stop);
  try {
    return work(owner);
  } catch (const train::Diverged&) {
    UndoTrainingSettings(invocation, plan, owner);
    throw;
  }
}

}  // namespace kifumill::cli
