#include "train/trainer.h"

#include <glog/logging.h>

#include "base/atomic_file.h"
#include "base/files.h"
#include "net/model_file.h"
#include "store/chunks.h"
#include "store/models.h"
#include "train/bootstrap.h"

namespace kifumill::train {
namespace {

// Only checkpoints that a Trainer saved have this.
constexpr const char* kSamplesTrainedName = "kifumill/samples_trained";
constexpr std::string_view kModelLabel = "kifumill";

// 3,000 make the holdout losses good to about 0.02, but frequent models cannot afford so many.
int64_t HoldoutExamples(int64_t samples_per_model) {
  return std::clamp<int64_t>(samples_per_model / 8, 400, 3000);
}

// Newest first, and no more than validation can use.
std::vector<Path> NewestHoldoutFiles(const RunDirectory& run, int64_t examples) {
  std::vector<DirectoryEntry> models = LocalFileSystem().List(run.holdout());
  std::ranges::sort(models, preprocessing::IsOlderModel, &DirectoryEntry::name);
  std::vector<Path> files;
  for (auto model = models.rbegin(); model != models.rend() && std::ssize(files) < examples / 10;
       ++model) {
    if (!model->is_directory) continue;
    const auto found = FindFiles(run.holdout() / model->name, preprocessing::IsRecordFileName);
    files.insert(files.end(), found.rbegin(), found.rend());
  }
  return files;
}

int64_t NextModelNumber(const RunDirectory& run) {
  int64_t next = 1;
  for (const auto& paths :
       {net::ListModels(run.models()), core::ListCheckpoints(run.checkpoints())}) {
    for (const Path& path : paths)
      next = std::max(next, net::ModelNumber(path.filename().string()).value_or(0) + 1);
  }
  return next;
}

}  // namespace

Trainer::Trainer(TrainerOptions options)
    : options_(std::move(options)),
      lock_(options_.run.checkpoints() / ".lock",
            "another trainer is at work in this run directory"),
      log_(options_.run.events()) {
  Start();
  LOG(INFO) << "Training " << net::Describe(architecture()) << " from step "
            << learner_->global_step() << " on " << learner_->kernel();
  if (net::ListModels(options_.run.models()).empty()) Bootstrap(options_.run, learner_->network());
}

void Trainer::Start() {
  const std::vector<Path> own = core::ListCheckpoints(options_.run.checkpoints());
  // One that a trainer saved comes first, whatever the others are called.
  int damaged = 0;
  for (auto prefix = own.rbegin(); prefix != own.rend(); ++prefix) {
    try {
      if (core::Checkpoint(*prefix).entries().contains(kSamplesTrainedName))
        return StartFrom(*prefix, true);
    } catch (const Error& error) {
      if (error.path().empty()) throw;
      LOG(WARNING) << "Passing over " << error.what();
      ++damaged;
    }
  }
  if (!options_.checkpoint.empty()) return StartFrom(options_.checkpoint, false);
  // Starting afresh would publish a beginner over what the run has learnt.
  if (damaged > 0)
    throw Error(options_.run.checkpoints(),
                "no trained checkpoint here is whole; name one with --checkpoint");
  if (!own.empty()) return StartFrom(own.back(), false);
  if (!net::ListModels(options_.run.models()).empty()) {
    throw Error(options_.run.checkpoints(),
                "the run has models but no checkpoint; name one with --checkpoint");
  }
  learner_ = std::make_unique<Learner>(options_.architecture, options_.learner);
  chunks_.emplace(options_.run.chunks(), architecture(), options_.window);
}

void Trainer::StartFrom(const Path& prefix, bool resume) {
  const core::Checkpoint checkpoint(prefix);
  learner_ = std::make_unique<Learner>(checkpoint, options_.architecture, options_.learner);
  chunks_.emplace(options_.run.chunks(), architecture(), options_.window);
  if (resume) {
    chunks_->Restore(checkpoint);
    samples_trained_ = checkpoint.Read(kSamplesTrainedName).scalar<int64_t>();
  }
  LOG(INFO) << (resume ? "Resuming from " : "Starting from ") << prefix.string();
}

int64_t Trainer::Refresh() {
  chunks_->Refresh();
  if (chunks_->window().size() == 0) return 0;
  if (options_.train_ratio == 0) return steps_per_model();
  const auto allowed =
      static_cast<int64_t>(options_.train_ratio * static_cast<double>(examples_seen()));
  // What was trained under a higher ratio is no debt.
  samples_trained_ = std::min(samples_trained_, allowed);
  return (allowed - samples_trained_) / options_.learner.batch_size;
}

int64_t Trainer::steps_per_model() {
  const double spaced = options_.model_spacing * static_cast<double>(learner_->global_step());
  return std::max(options_.steps_per_model, static_cast<int64_t>(spaced));
}

void Trainer::Grow() {
  learner_ = WithAnotherBlock(*learner_, options_.learner);
  LOG(INFO) << "At step " << learner_->global_step() << " the network grows to "
            << architecture().trunk_layers << " blocks";
}

void Trainer::Train(int64_t steps, const std::stop_token& stop) {
  if (IsDueToGrow(options_.growth, architecture(), learner_->global_step())) Grow();
  Random random(options_.learner.seed, Mix(learner_->global_step()) + samples_trained_);
  for (int64_t step = 0; step < steps && !stop.stop_requested(); ++step) {
    const Batch batch = chunks_->window().Draw(options_.learner.batch_size,
                                               options_.learner.random_rotation, random);
    log_.Step(*learner_, batch, static_cast<double>(step) / static_cast<double>(steps));
    samples_trained_ += batch.size();
  }
}

Candidate Trainer::Checkpoint() {
  learner_->CheckVariables();
  Candidate candidate = {{net::ModelName(NextModelNumber(options_.run), kModelLabel),
                          learner_->global_step(), examples_seen(), log_.TakeMeanLosses()}};
  try {
    net::Network snapshot = learner_->Snapshot();
    candidate.file = net::SerializeModel(snapshot);
    const net::CompiledModel model(net::ParseModel(candidate.file),
                                   {net::Precision::kFp32, options_.learner.path});
    const int64_t examples = HoldoutExamples(steps_per_model() * options_.learner.batch_size);
    const Validation holdout =
        Validate(model, NewestHoldoutFiles(options_.run, examples),
                 {architecture().layout, {}, examples, options_.learner.threads});
    if (holdout.examples > 0) candidate.entry.holdout = holdout;
  } catch (const Error& error) {
    if (!error.path().empty()) throw;
    Fail("the model of step {} is unusable: {}", candidate.entry.step, error.cause());
  }

  std::vector<core::Variable> state = chunks_->State();
  state.emplace_back(kSamplesTrainedName, core::Tensor::Scalar(samples_trained_));
  learner_->network().Save(options_.run.checkpoints() / candidate.entry.model, state);
  std::vector<Path> saved = core::ListCheckpoints(options_.run.checkpoints());
  std::erase_if(saved, [](const Path& prefix) { return !prefix.string().ends_with(kModelLabel); });
  for (int i = 0; i < std::ssize(saved) - options_.keep_checkpoints; ++i)
    core::RemoveCheckpoint(saved[i]);
  return candidate;
}

void Trainer::Publish(const Candidate& candidate) {
  const HistoryEntry& entry = candidate.entry;
  if (entry.published) {
    WriteFileAtomically(options_.run.models() / (entry.model + std::string(kModelExtension)),
                        candidate.file);
  }
  AppendToHistory(options_.run.history(), entry);
  if (entry.holdout) {
    log_.events().Write(entry.step, {{"holdout/policy_loss", entry.holdout->policy_loss},
                                     {"holdout/value_loss", entry.holdout->value_loss},
                                     {"holdout/top1", entry.holdout->top1}});
  }
  if (entry.elo) log_.events().Write(entry.step, {{"elo", *entry.elo}});
}

Summary Trainer::Follow(int64_t steps, const std::stop_token& stop) {
  const Stopwatch clock;
  Summary& summary = log_.summary();
  int64_t published_at = 0;
  int64_t next_model = steps_per_model();
  const auto publish = [&] {
    const Candidate candidate = Checkpoint();
    Publish(candidate);
    LOG(INFO) << "Published " << Describe(candidate.entry);
    published_at = summary.steps;
    next_model = published_at + steps_per_model();
  };
  const int64_t last = steps > 0 ? steps : std::numeric_limits<int64_t>::max();
  std::optional<Stopwatch> since_told;
  while (summary.steps < last && !stop.stop_requested()) {
    const int64_t allowed = std::min(Refresh(), std::min(next_model, last) - summary.steps);
    Train(allowed, stop);
    if (summary.steps == next_model) publish();
    if (allowed > 0) continue;
    if (!since_told || since_told->seconds() > 60) {
      LOG(INFO) << "Waiting for new chunks in " << options_.run.chunks().string() << ": its "
                << examples_seen()
                << " examples are used up at --train_ratio=" << options_.train_ratio;
      since_told.emplace();
    }
    SleepFor(Seconds(0.5), stop);
  }
  if (summary.steps > published_at) publish();
  summary.skipped_files = chunks_->skipped();
  summary.seconds = clock.seconds();
  return summary;
}

}  // namespace kifumill::train
