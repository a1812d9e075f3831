#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/built_in.h"
#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "cli/options/remote.h"
#include "cli/settings/inheritance.h"
#include "cli/settings/saved_settings.h"
#include "cli/signals.h"
#include "cli/slurm.h"
#include "selfplay/remote_worker.h"
#include "selfplay/worker.h"
#include "store/disk_space.h"

namespace kifumill::cli {
namespace {

bool NamesOneModel() { return NamesBuiltIn(FLAGS_model) || is_regular_file(ModelPathFromFlags()); }
bool HasModel() { return NamesOneModel() || !store::ListModels(ModelPathFromFlags()).empty(); }

// A scheduler may start workers before the trainer that writes their first model.
bool AwaitFirstModel(const std::stop_token& stop) {
  LOG(INFO) << "Waiting for a model in " << ModelPathFromFlags().string();
  while (!HasModel()) {
    if (exists(Path(FLAGS_abort_file)) || !SleepFor(Seconds(1), stop)) return false;
  }
  return true;
}

// Gather would skip every one of its games.
void CheckFitsRun(const net::CompiledModel& model, const Invocation& invocation) {
  const std::optional<store::RecordForm> form = FormIn(invocation.stored);
  const preprocessing::ExampleShape shape = {model.input().board_size,
                                             NumPlanes(model.input().features)};
  if (!FLAGS_output_dir.empty() || !form ||
      (form->shape == shape && form->layout == model.layout())) {
    return;
  }
  throw UsageError(
      ModelPathFromFlags(),
      fmt::format("{0} takes {1}x{1}, {2}, {3}, but this run has {4}x{4}, {5}, {6}; give its games "
                  "a --base_dir of their own",
                  model.name(), shape.board_size, Name(model.input().features),
                  Name(model.layout()), form->shape.board_size,
                  invocation.stored.at("input_features"), Name(form->layout)));
}

selfplay::Options OptionsFor(const net::CompiledModel& model, const Invocation& invocation) {
  selfplay::Options options = SelfplayFromFlags(invocation);
  if (!invocation.Has("worker_id")) options.worker_id = SlurmTaskId().value_or(options.worker_id);
  CheckFitsRun(model, invocation);
  if (invocation.Has("board_size") && FLAGS_board_size != model.input().board_size) {
    throw UsageError(options.model,
                     fmt::format("--board_size={} does not fit the model, which is for {}",
                                 FLAGS_board_size, model.input().board_size));
  }
  CheckPlayable(options.game, model);
  options.game.komi = KomiFor(invocation, {&model});
  options.game.openings = OpeningsFromFlags(model.input().board_size, options.game.komi);
  LOG(INFO) << "Worker " << options.worker_id << ", threads: " << options.threads;
  return options;
}

std::shared_ptr<selfplay::Worker> MakeWorker(const Invocation& invocation) {
  store::ModelFollower follower = ModelFromFlags();
  selfplay::Options options = OptionsFor(*follower.model(), invocation);
  return std::make_shared<selfplay::Worker>(std::move(options), std::move(follower));
}

int64_t GamesToPlay() { return FLAGS_run_forever ? selfplay::Target::kNoLimit : FLAGS_num_games; }

int ReportSelfplay(const selfplay::Totals& totals, std::optional<int64_t> uploaded = {}) {
  std::string text = FormatReport(totals);
  if (uploaded) text += fmt::format("\n{} games were sent to the run", *uploaded);
  PrintSummary({{"games", totals.games},
                {"examples", totals.examples},
                {"holdout_games", totals.holdout_games},
                {"evaluations", totals.evaluations},
                {"seconds", totals.seconds},
                {"kernel", totals.kernel},
                {"model", totals.model},
                {"moves", totals.moves},
                {"cache_hits", totals.cache_hits},
                {"resignations", totals.resignations},
                {"checked_resignations", totals.checked_resignations},
                {"wrong_resignations", totals.wrong_resignations},
                {"resign_threshold", totals.resign_threshold},
                {"search_seconds", totals.search_seconds},
                {"network_seconds", totals.network_seconds},
                {"output_seconds", totals.output_seconds},
                {"uploaded", uploaded.value_or(0)}},
               text);
  return 0;
}

int RunSelfplay(Invocation& invocation, std::shared_ptr<selfplay::Worker> worker) {
  const StopOnSignal signals;
  if (!worker) {
    if (!AwaitFirstModel(signals.token())) return ReportSelfplay({});
    Inherit(invocation);  // The manifest comes with the first model.
    worker = MakeWorker(invocation);
  }
  if (FLAGS_output_dir.empty()) store::CheckRoom(RunDirectoryFromFlags().base(), LocalFileSystem());
  const auto monitor = Listen({"selfplay", [&] { return MetricsOf(worker->totals()); }});
  if (invocation.Has("base_dir") || FLAGS_output_dir.empty()) {
    SaveSettings(invocation, RunDirectoryFromFlags());
  }
  worker->Play({.games_begun = GamesToPlay()}, signals.token());
  return ReportSelfplay(worker->totals());
}

void AdoptOffer(Invocation& invocation, const store::Settings& settings) {
  invocation.offered = settings;
  try {
    Inherit(invocation);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kMisuse) throw;
    Fail("this release, {}, may be too old for the run: {}", KIFUMILL_VERSION, error.cause());
  }
}

int RunRemoteWorker(Invocation& invocation, remote::MembershipOptions options) {
  // Well within the 30 seconds that schedulers leave between SIGTERM and SIGKILL.
  constexpr Seconds kGrace{5};
  const StopOnSignal signals;
  CheckCanListen();
  options.check_settings = std::bind_front(AdoptOffer, std::ref(invocation));
  const auto member = remote::Membership::Join(options, signals.token());
  if (!member) return ReportSelfplay({});
  LOG(INFO) << "Joined the run at " << options.link->url() << ", with the spool "
            << member->spool().folder().string();

  selfplay::RemoteWorker worker(
      *member, InferenceFromFlags(),
      [&](const store::Settings& settings, const net::CompiledModel& model) {
        if (settings != invocation.offered) AdoptOffer(invocation, settings);
        return OptionsFor(model, invocation);
      });
  const auto metrics = [&] {
    monitor::Metrics all = MetricsOf(worker.totals());
    std::ranges::move(member->Metrics(), std::back_inserter(all));
    return all;
  };
  const auto monitor = Listen({"selfplay", metrics});
  worker.Play(GamesToPlay(), signals.token());
  const bool was_cut_short = member->has_ended();
  const bool is_drained = member->Drain(signals.token(), kGrace);

  ReportSelfplay(worker.totals(), member->totals().uploaded_games);
  LOG_IF(WARNING, !is_drained) << member->totals().waiting_files << " files wait in "
                               << member->spool().folder().string()
                               << ", and the next worker with this --base_dir sends them";
  member->ThrowIfDismissed();
  if (was_cut_short || (!is_drained && !signals.token().stop_requested())) {
    const std::string trouble = member->trouble();
    Fail("gave up on the run: {}", trouble.empty() ? "its home does not answer" : trouble);
  }
  return member->totals().refused_files > 0 ? 1 : 0;
}

Job PrepareSelfplay(Invocation& invocation) {
  CheckListenFlag();
  InferenceFromFlags();
  if (JoinsRun(invocation)) {
    return std::bind_front(RunRemoteWorker, std::ref(invocation), MembershipFromFlags(invocation));
  }
  if (!FLAGS_token_file.empty()) throw UsageError("--token_file needs --server");
  if (FLAGS_max_games_per_model > 0 && NamesOneModel()) {
    throw UsageError("--max_games_per_model waits for a newer model, so --model must be a folder");
  }
  // Scripts check a flag file this way before its run exists.
  const bool only_flags =
      invocation.only_checks && !invocation.Has("base_dir") && !invocation.Has("model");
  const bool waits = (FLAGS_wait_for_model || only_flags) && !HasModel();
  return [&invocation, worker = waits ? nullptr : MakeWorker(invocation)] {
    return RunSelfplay(invocation, worker);
  };
}

const Registration kSelfplayCommand({
    .name = "selfplay",
    .summary = "Play games against itself, and save them as records and SGF.",
    .example = "kifumill selfplay --base_dir=run --run_forever",
    .flags = Join({{{"base_dir"}, {"model"}, {"num_games"}, {"run_forever"}, {"wait_for_model"}},
                   {{"output_dir"}, {"holdout_dir"}, {"sgf_dir"}, {"openings"}},
                   {{"max_games_per_model"}, {"abort_file"}, {"worker_id"}, {"cache_size_mb"}},
                   FlagsOf({Group::kInference, Group::kServing}),
                   JoiningFlags(),
                   {{.name = "board_size", .help = "If given, it must be the model's."}},
                   {{"threads"}, {"seed"}, {"verbose"}, {"json"}},
                   FlagsOf({Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay})}),
    .is_worker = true,
    .elsewhere = "output_dir",
    .prepare = PrepareSelfplay,
});

}  // namespace
}  // namespace kifumill::cli
