#include "gather/disk_budget.h"
#include "python/flags.h"
#include "python/relay.h"
#include "selfplay/worker.h"
#include "settings/options/gathering.h"
#include "settings/options/network.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"
#include "settings/saved_settings.h"

namespace kifumill::python {
namespace {

class FunctionWorker {
 public:
  FunctionWorker(const Words& words, nb::object function, const std::optional<std::string>& name) {
    const settings::Invocation invocation = InvokeWorker(words);
    const settings::Settings& settings = invocation.settings;
    const store::RunDirectory run = RunDirectoryFrom(settings);
    const net::Architecture architecture = ArchitectureFrom(settings);
    models_ = run.models();
    description_ = {.input = architecture.input, .layout = architecture.layout};
    games_ = settings.run_forever ? selfplay::Target::kNoLimit : settings.num_games;
    selfplay::Options options = SelfplayFrom(settings);
    options.threads *= 2;  // Half of them search while the others wait for the function.
    auto model = NewModel(std::move(function), name.value_or(NameBeside(run)));
    if (settings.Has("base_dir") || settings.output_dir.empty()) SaveSettings(invocation, run);
    worker_.emplace(std::move(options), store::ModelFollower(std::move(model)));
  }

  void SetModel(nb::object function, const std::string& name) {
    worker_->SetModel(NewModel(std::move(function), name));
  }

  void UseNewestModel() { worker_->SetModel(store::ModelFollower(models_, {}).model()); }

  // Until so many more examples have been made, or else to the end of the flags' games.
  void Play(std::optional<int64_t> examples, const nb::object& should_stop) {
    selfplay::Target target = {.games_begun = games_};
    if (examples) target.examples = worker_->totals().examples + *examples;
    relay_.Serve([&](const std::stop_token& stop) { worker_->Play(target, stop); }, should_stop);
  }

  nb::dict Totals() const {
    const selfplay::Totals totals = worker_->totals();
    nb::dict summary;
    summary["model"] = totals.model;
    summary["games"] = totals.games;
    summary["holdout_games"] = totals.holdout_games;
    summary["examples"] = totals.examples;
    summary["moves"] = totals.moves;
    summary["resignations"] = totals.resignations;
    summary["evaluations"] = totals.evaluations;
    summary["cache_hits"] = totals.cache_hits;
    summary["batches"] = relay_.batches();
    summary["seconds"] = totals.seconds;
    summary["search_seconds"] = totals.search_seconds;
    summary["network_seconds"] = totals.network_seconds;
    summary["output_seconds"] = totals.output_seconds;
    summary["evaluate_cpu_seconds"] = relay_.cpu_seconds();
    return summary;
  }

 private:
  // So that its games count as new as the newest model's.
  static std::string NameBeside(const store::RunDirectory& run) {
    const std::vector<Path> models = store::ListModels(run.models());
    const auto number =
        models.empty() ? std::nullopt : store::ModelNumber(models.back().stem().native());
    return fmt::format("{:06}-python", number.value_or(0));
  }

  std::shared_ptr<const net::CompiledModel> NewModel(nb::object function, const std::string& name) {
    if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
      throw settings::UsageError(fmt::format("\"{}\" cannot name a model's folder", name));
    }
    // A function that takes bits cannot tell from their shape that they are the wrong ones.
    const std::string planes = fmt::format("{0}x{0} with {1} planes", description_.input.board_size,
                                           Name(description_.input.features));
    const auto wanted = nb::cast<std::string>(nb::getattr(function, "takes", nb::cast(planes)));
    if (wanted != planes)
      throw settings::UsageError(
          fmt::format("the network takes {}, but the run is {}", wanted, planes));
    description_.name = name;
    return relay_.NewModel(description_, std::move(function));
  }

  Relay relay_;
  Path models_;
  net::Model description_;
  int64_t games_;
  std::optional<selfplay::Worker> worker_;
};

class RunGatherer {
 public:
  explicit RunGatherer(const Words& words) {
    const settings::Invocation invocation = InvokeTrainer(words);
    budget_ = BudgetFrom(invocation.settings, invocation.settings.window);
    budget_.MakeRoom(RunDirectoryFrom(invocation.settings));
    gatherer_.emplace(GatherFrom(invocation, invocation.stored));
  }

  // Returns why the last file was skipped, if nothing could be gathered.
  std::optional<std::string> Flush() {
    const gather::Summary summary = gatherer_->FlushRecent();
    budget_.Keep(*gatherer_);
    if (summary.chunks > 0 || summary.newly_skipped == 0 || summary.skipped.empty())
      return std::nullopt;
    return summary.skipped.back().what();
  }

 private:
  gather::DiskBudget budget_;
  std::optional<gather::Gatherer> gatherer_;
};

}  // namespace

void BindSelfplay(nb::module_& module) {
  nb::class_<FunctionWorker>(module, "Worker")
      .def(nb::init<const Words&, nb::object, const std::optional<std::string>&>(),
           nb::arg("flags"), nb::arg("evaluate"), nb::arg("name").none())
      .def("set_model", &FunctionWorker::SetModel)
      .def("use_newest_model", &FunctionWorker::UseNewestModel)
      .def("play", &FunctionWorker::Play, nb::arg("examples") = nb::none(),
           nb::arg("should_stop") = nb::none())
      .def("totals", &FunctionWorker::Totals);
  nb::class_<RunGatherer>(module, "Gatherer")
      .def(nb::init<const Words&>())
      .def("flush", &RunGatherer::Flush, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace kifumill::python
