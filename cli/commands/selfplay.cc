#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/listen.h"
#include "cli/signals.h"
#include "selfplay/remote_worker.h"
#include "selfplay/worker.h"
#include "settings/options/built_in.h"
#include "settings/options/game.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"
#include "settings/options/remote.h"
#include "settings/options/slurm.h"
#include "settings/saved_settings.h"
#include "store/disk_space.h"

namespace kifumill::cli {
namespace {

bool NamesOneModel(const Settings& settings) {
  return settings::NamesBuiltIn(settings.model) || is_regular_file(ModelPathFrom(settings));
}
bool HasModel(const Settings& settings) {
  const Path folder = ModelPathFrom(settings);
  return NamesOneModel(settings) || !store::ListModels(folder).empty() ||
         store::KataGoNetworkIn(folder);
}

// A scheduler may start workers before the trainer that writes their first model.
bool AwaitFirstModel(const Settings& settings, const std::stop_token& stop) {
  LOG(INFO) << "Waiting for a model in " << ModelPathFrom(settings).string();
  while (!HasModel(settings)) {
    if (exists(Path(settings.abort_file)) || !SleepFor(Seconds(1), stop)) return false;
  }
  return true;
}

// Gather would skip every one of its games.
void CheckFitsRun(const net::CompiledModel& model, const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::optional<store::RecordForm> form = settings::FormIn(invocation.stored);
  const preprocessing::ExampleShape shape = preprocessing::ExampleShape::Of(model.input());
  if (!settings.output_dir.empty() || !form ||
      (form->shape == shape && form->layout == model.layout())) {
    return;
  }
  throw UsageError(
      ModelPathFrom(settings),
      fmt::format(
          "{} takes {}, {}, but this run has {}, {}; give its games a --base_dir of their own",
          model.name(), Describe(model.input()), Name(model.layout()),
          Describe(store::InputFor(form->shape).value()), Name(form->layout)));
}

selfplay::Options OptionsFor(const net::CompiledModel& model, const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  CheckSuits(settings, model.input().game());
  selfplay::Options options = SelfplayFrom(settings);
  if (!settings.Has("worker_id"))
    options.worker_id = settings::SlurmTaskId().value_or(options.worker_id);
  if (model.is_katagos()) {
    settings::RequireGo("a network of KataGo's", store::GameIn(invocation.stored));
    const settings::RecordPlanes planes = RecordPlanesFor(invocation, model);
    options.game.record_features = planes.features;
    options.game.record_layout = planes.layout;
    options.game.record_ownership |= !settings.Has("record_ownership");
  } else {
    CheckFitsRun(model, invocation);
  }
  if (settings.Has("board_size") && settings.board_size != model.input().board_size) {
    throw UsageError(options.model,
                     fmt::format("--board_size={} does not fit the model, which is for {}",
                                 settings.board_size, model.input().board_size));
  }
  CheckPlayable(options.game, model);
  if (model.is_katagos()) model.WarnIfTrainedOnOther(model.input().board_size);
  options.game.komi = KomiFor(settings, {&model});
  options.game.openings = OpeningsFrom(settings, model.input().board_size, options.game.komi);
  LOG(INFO) << "Worker " << options.worker_id << ", threads: " << options.threads;
  return options;
}

std::shared_ptr<selfplay::Worker> MakeWorker(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  store::ModelFollower follower = ModelFrom(settings);
  selfplay::Options options = OptionsFor(*follower.model(), invocation);
  if (settings.output_dir.empty()) follower.PlayFor(RunDirectoryFrom(settings));
  return std::make_shared<selfplay::Worker>(std::move(options), std::move(follower));
}

int ReportSelfplay(const Settings& settings, const selfplay::Totals& totals,
                   std::optional<int64_t> uploaded = {}) {
  std::string text = FormatReport(totals);
  if (uploaded) text += fmt::format("\n{} went to the run", Counted(*uploaded, "game"));
  PrintSummary(settings,
               {{"games", totals.games},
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

int RunSelfplay(Invocation invocation, std::shared_ptr<selfplay::Worker> worker) {
  const Settings& settings = invocation.settings;
  const StopOnSignal signals;
  if (!worker) {
    if (!AwaitFirstModel(settings, signals.token())) return ReportSelfplay(settings, {});
    invocation = Invoke(invocation);  // The manifest comes with the first model.
    worker = MakeWorker(invocation);
  }
  if (settings.output_dir.empty())
    store::CheckRoom(RunDirectoryFrom(settings).base(), LocalFileSystem());
  const auto monitor = Listen(settings, {"selfplay", [&] { return MetricsOf(worker->totals()); }});
  if (settings.Has("base_dir") || settings.output_dir.empty()) {
    SaveSettings(invocation, RunDirectoryFrom(settings));
  }
  worker->Play(TargetFrom(settings), signals.token());
  return ReportSelfplay(settings, worker->totals());
}

Invocation InvokeWithOffer(const Given& given, const store::Settings& offered) try {
  return Invoke(given, offered);
} catch (const Error& error) {
  if (error.kind() == ErrorKind::kMisuse) throw;
  Fail("this release, {}, may be too old for the run: {}", KIFUMILL_VERSION, error.cause());
}

int RunRemoteWorker(const Invocation& invocation, remote::MembershipOptions options) {
  const Settings& settings = invocation.settings;
  // Well within the 30 seconds that schedulers leave between SIGTERM and SIGKILL.
  constexpr Seconds kGrace{5};
  const StopOnSignal signals;
  CheckCanListen(settings);
  options.check_settings = std::bind_front(InvokeWithOffer, std::cref(invocation));
  const auto member = remote::Membership::Join(options, signals.token());
  if (!member) return ReportSelfplay(settings, {});
  LOG(INFO) << "Joined the run at " << options.link->url() << ", with the spool "
            << member->spool().folder().string();

  selfplay::RemoteWorker worker(
      *member, InferenceFrom(settings),
      [&](const store::Settings& offered, const net::CompiledModel& model) {
        return OptionsFor(model, InvokeWithOffer(invocation, offered));
      });
  const auto metrics = [&] {
    monitor::Metrics all = MetricsOf(worker.totals());
    std::ranges::move(member->Metrics(), std::back_inserter(all));
    return all;
  };
  const auto monitor = Listen(settings, {"selfplay", metrics});
  worker.Play(TargetFrom(settings), signals.token());
  const bool was_cut_short = member->has_ended();
  const bool is_drained = member->Drain(signals.token(), kGrace);

  ReportSelfplay(settings, worker.totals(), member->totals().uploaded_games);
  LOG_IF(WARNING, !is_drained) << member->spool().folder().string() << " still holds "
                               << Counted(member->totals().waiting_files, "file")
                               << ", which the next worker with this --base_dir sends";
  member->ThrowIfDismissed();
  if (was_cut_short || (!is_drained && !signals.token().stop_requested())) {
    const std::string trouble = member->trouble();
    Fail("gave up on the run: {}", trouble.empty() ? "its home does not answer" : trouble);
  }
  return member->totals().refused_files > 0 ? 1 : 0;
}

Job PrepareSelfplay(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  CheckListenFlag(settings);
  InferenceFrom(settings);
  TargetFrom(settings);
  if (JoinsRun(invocation)) {
    return std::bind_front(RunRemoteWorker, std::cref(invocation), MembershipFrom(settings));
  }
  if (!settings.token_file.empty()) throw UsageError("--token_file needs --server");
  if (settings.max_games_per_model > 0 && NamesOneModel(settings)) {
    throw UsageError("--max_games_per_model waits for a newer model, so --model must be a folder");
  }
  // Scripts check a flag file this way before its run exists.
  const bool only_flags =
      invocation.only_checks && !settings.Has("base_dir") && !settings.Has("model");
  const bool waits = (settings.wait_for_model || only_flags) && !HasModel(settings);
  return [&invocation, worker = waits ? nullptr : MakeWorker(invocation)] {
    return RunSelfplay(invocation, worker);
  };
}

const Registration kSelfplayCommand({
    .name = "selfplay",
    .summary = "Play games against itself, and save them as records and SGF.",
    .example = "kifumill selfplay --base_dir=run --run_forever",
    .flags = Join(
        {{{"base_dir"}, {"game"}, {"model"}, {"num_games"}, {"run_forever"}, {"wait_for_model"}},
         {{.name = "num_examples",
           .help = "Play until there are this many examples, held-out ones included; 0 "
                   "goes by --num_games."}},
         {{"output_dir"}, {"holdout_dir"}, {"sgf_dir"}, {"openings"}},
         {{"max_games_per_model"}, {"abort_file"}, {"worker_id"}, {"cache_size_mb"}},
         FlagsOf({Group::kInference, Group::kServing}),
         settings::JoiningFlags(),
         {{.name = "board_size",
           .help = "The board for a network of KataGo's. Any other model has its own, "
                   "which this must match."}},
         {{"threads"}, {"seed"}, {"verbose"}, {"json"}},
         FlagsOf({Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay})}),
    .common_flags = {"base_dir", "model", "num_games", "num_examples", "run_forever",
                     "num_readouts", "output_dir", "server", "token_file", "threads", "seed",
                     "json"},
    .is_worker = true,
    .elsewhere = "output_dir",
    .prepare = PrepareSelfplay,
});

}  // namespace
}  // namespace kifumill::cli
