#include "python/flags.h"
#include "python/games.h"
#include "python/planes.h"
#include "python/relay.h"
#include "selfplay/worker.h"
#include "settings/options/network.h"
#include "settings/options/playing.h"
#include "settings/options/process.h"
#include "settings/saved_settings.h"
#include "store/models.h"

namespace kifumill::python {
namespace {

class FunctionWorker {
 public:
  FunctionWorker(const Words& words, nb::object function, const std::optional<std::string>& name,
                 nb::object targets)
      : targets_(std::move(targets)) {
    const settings::Invocation invocation = InvokeWorker(words);
    const settings::Settings& settings = invocation.settings;
    const store::RunDirectory run = RunDirectoryFrom(settings);
    const net::Architecture architecture = ArchitectureFrom(settings);
    CheckTakes(function, architecture.input);
    target_ = TargetFrom(settings);
    selfplay::Options options = SelfplayFrom(settings);
    options.threads *= 2;  // Half of them search while the others wait for the function.
    options.game.openings =
        OpeningsFrom(settings, architecture.input.board_size, options.game.komi);
    options.output.own_keys = KeysFrom(targets_);
    auto model = relay_.NewModel({.name = ModelNameIn(run, name),
                                  .input = architecture.input,
                                  .layout = architecture.layout,
                                  .step = StepOfNewestModel(run)},
                                 std::move(function));
    if (settings.Has("base_dir") || settings.output_dir.empty()) SaveSettings(invocation, run);
    worker_.emplace(std::move(options), store::ModelFollower(std::move(model)));
  }

  void Play(const nb::object& should_stop) {
    relay_.Serve([&](const std::stop_token& stop) { worker_->Play(target_, stop); }, should_stop);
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
  // A function that takes bits cannot tell from their shape that they are the wrong ones.
  static void CheckTakes(nb::handle function, game::InputFormat input) {
    const std::string planes =
        fmt::format("{}x{} with {} planes", input.board_size, input.height(), PlanesName(input));
    const auto wanted = nb::cast<std::string>(nb::getattr(function, "takes", nb::cast(planes)));
    if (wanted == planes) return;
    throw settings::UsageError(
        fmt::format("the network takes {}, but the run is {}", wanted, planes));
  }

  const nb::object targets_;
  Relay relay_;
  selfplay::Target target_;
  std::optional<selfplay::Worker> worker_;
};

}  // namespace

void BindSelfplay(nb::module_& module) {
  nb::class_<FunctionWorker>(module, "Worker")
      .def(nb::init<const Words&, nb::object, const std::optional<std::string>&, nb::object>(),
           nb::arg("flags"), nb::arg("evaluate"), nb::arg("name").none(), nb::arg("targets").none())
      .def("play", &FunctionWorker::Play, nb::arg("should_stop").none())
      .def("totals", &FunctionWorker::Totals);
}

}  // namespace kifumill::python
