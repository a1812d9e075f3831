#include "settings/options/training.h"

#include "base/files.h"
#include "base/text.h"
#include "settings/commit.h"
#include "settings/options/network.h"
#include "settings/options/process.h"
#include "store/model_names.h"

namespace kifumill::settings {
namespace {

std::vector<int64_t> RateBoundariesFrom(const Settings& settings) {
  std::vector<int64_t> steps;
  for (const std::string_view word : Split(settings.lr_boundaries, ", ")) {
    const int64_t step = ParseNumber<int64_t>(word).value_or(0);
    if (step <= (steps.empty() ? 0 : steps.back())) {
      throw UsageError(
          fmt::format("--lr_boundaries must be rising steps, not \"{}\"", settings.lr_boundaries));
    }
    steps.push_back(step);
  }
  if (!steps.empty() && settings.cosine_steps > 0) {
    throw UsageError(
        "--lr_boundaries and --cosine_steps exclude each other; set one to nothing or 0");
  }
  return steps;
}

std::optional<std::string> StoredValue(const Invocation& invocation, const std::string& name) {
  const auto found = invocation.stored.find(name);
  return found == invocation.stored.end() ? std::nullopt : std::optional(found->second);
}

// An optimizer without weight decay ignores a decay that comes from the recipe or the run.
void CheckWeightDecay(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.weight_decay == 0 || settings.optimizer == "adamw" || settings.optimizer == "lamb" ||
      settings.optimizer == "muon") {
    return;
  }
  const std::string value = settings.Text("weight_decay");
  if (value == FindSetting("weight_decay")->ValueIn("fast") ||
      value == StoredValue(invocation, "weight_decay")) {
    return;
  }
  throw UsageError(
      "--weight_decay needs --optimizer=adamw, lamb or muon; others have --l2_strength");
}

train::LearnerOptions LearnerFrom(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  CheckWeightDecay(invocation);
  return {.optimizer = {.name = settings.optimizer,
                        .learning_rate = settings.learning_rate,
                        .momentum = settings.momentum,
                        .weight_decay = settings.weight_decay,
                        .clip_norm = settings.clip_norm,
                        .accumulate_steps = settings.accumulate_steps,
                        .warmup_steps = settings.warmup_steps,
                        .rate_boundaries = RateBoundariesFrom(settings),
                        .cosine_steps = settings.cosine_steps,
                        .decay_steps = settings.decay_steps},
          .loss = {.value = settings.value_cost_weight,
                   .l2 = settings.l2_strength,
                   .gamma_penalty = settings.gamma_penalty,
                   .graph_regularizer = settings.graph_regularizer,
                   .ownership = settings.ownership_cost_weight},
          .average_steps = settings.average_steps,
          .batch_size = settings.batch_size,
          .random_rotation = settings.random_rotation,
          .symmetric = settings.symmetric,
          .precision = settings.precision == "fp32"   ? train::Precision::kFp32
                       : settings.precision == "bf16" ? train::Precision::kBf16
                                                      : train::Precision::kAuto,
          .path = core::ParseKernelPath(settings.kernel),
          .partitions = settings.Has("partitions") ? settings.partitions
                                                   : core::PartitionerFromEnvironment(1).count,
          .threads = ThreadsFrom(settings),
          .seed = SeedFrom(settings)};
}

Path IndexOf(const Path& prefix) { return prefix.native() + ".index"; }

// Whether training only goes on from one of the checkpoints that it writes itself.
bool IsOwnCheckpoint(const Invocation& invocation, const Path& prefix) {
  const Path name = prefix.filename();
  if (invocation.owns_run() && !store::ModelNumber(name.native())) return false;
  const Path own = invocation.owns_run()
                       ? RunDirectoryFrom(invocation.settings).checkpoints() / name
                       : Path(invocation.settings.save);
  std::error_code missing;
  return equivalent(IndexOf(prefix), IndexOf(own), missing);
}

// All runs give their models the same names, so weights from elsewhere are also known by a hash.
std::set<std::string> WhatFirstWeightsLearntFrom(const Invocation& invocation) {
  std::set<std::string> sources;
  if (const auto& model = invocation.facts.first_model) {
    sources = model->provenance.learnt_from;
    sources.insert(fmt::format("model:{}@{:016x}", model->name, model->fingerprint));
  } else if (const auto& checkpoint = invocation.facts.checkpoint) {
    sources = checkpoint->provenance.learnt_from;
    const Path& prefix = checkpoint->prefix;
    if (IsOwnCheckpoint(invocation, prefix)) return sources;
    // The index has a checksum of each variable.
    const uint64_t hash = Fingerprint(ReadFile(IndexOf(prefix), core::kMaxCheckpointIndexBytes));
    sources.insert(fmt::format("checkpoint:{}@{:016x}", prefix.filename().native(), hash));
  }
  return sources;
}

// Settings that a run does not store are left out, since paths and addresses should not travel with
// a model. When training on files, only the settings of training apply.
net::Provenance ProvenanceFrom(const Invocation& invocation, uint64_t seed) {
  net::Provenance provenance = {.commit = Commit(), .seed = seed};
  for (const Flag& flag :
       invocation.owns_run() ? StoredFlags() : FlagsOf({Group::kRecipe, Group::kTraining})) {
    provenance.settings[flag.name] = invocation.settings.Text(flag.name);
  }
  for (const char* name : {"game_file", "game_hash"}) provenance.settings.erase(name);
  if (const auto& model = invocation.facts.first_model) provenance.from_model = model->name;
  provenance.learnt_from = WhatFirstWeightsLearntFrom(invocation);
  return provenance;
}

}  // namespace

train::TrainerOptions TrainerFrom(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const auto former_ratio =
      ParseNumber<double>(StoredValue(invocation, "train_ratio").value_or(""));
  train::TrainerOptions options = {
      .learner = LearnerFrom(invocation),
      .architecture = ArchitectureFrom(settings),
      .komi = settings.game == game::kGo ? std::optional<float>(settings.komi) : std::nullopt,
      .checkpoint = settings.checkpoint.empty() ? Path() : CheckpointAt(settings.checkpoint),
      .supply = {.window = {.min_examples = settings.min_window,
                            .max_examples = settings.window,
                            .least_share = settings.window_share},
                 .train_ratio = settings.train_ratio,
                 .former_train_ratio = former_ratio.value_or(0)},
      .steps_per_model = settings.steps_per_model,
      .model_spacing = settings.model_spacing,
      .growth = {.max_blocks = settings.grow_to, .first_step = settings.grow_steps},
      .keep_checkpoints = settings.keep_checkpoints,
      .max_loss_ratio = settings.max_loss_ratio};
  options.first_model = invocation.facts.first_model;
  options.provenance = ProvenanceFrom(invocation, options.learner.seed);
  options.supply.learnt_from = options.provenance.learnt_from;
  CheckAvailable(options.learner);
  return options;
}

}  // namespace kifumill::settings
