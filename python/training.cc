#include <glog/logging.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include "cli/ownership.h"
#include "python/flags.h"
#include "python/relay.h"
#include "settings/options/network.h"
#include "settings/options/process.h"
#include "settings/options/training.h"
#include "status/examiner.h"
#include "train/guest.h"
#include "train/optimizer_choice.h"

namespace kifumill::python {
namespace {

// For all but the call that stores the flags, which logs their changes once.
settings::Invocation InvokeQuietly(const Words& words) {
  struct Hush {
    int level = std::exchange(FLAGS_minloglevel, google::GLOG_WARNING);
    ~Hush() { FLAGS_minloglevel = level; }
  } const hush;
  return InvokeTrainer(words);
}

template <typename T>
nb::object ArrayOf(const core::Tensor& tensor) {
  auto [array, data] = NewArray<T>({tensor.shape().begin(), tensor.shape().end()});
  std::ranges::transform(tensor.values(), data,
                         [](float number) { return static_cast<T>(number); });
  return array;
}

nb::bytes BytesOf(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// A run's settings and its window, as a trainer with these flags would have them. It writes
// nothing.
class RunWindow {
 public:
  RunWindow(const Words& words, int shard, int shards, bool resume)
      : words_(words),
        invocation_(InvokeQuietly(words)),
        settings_(ValuesOf(invocation_)),
        run_(RunDirectoryFrom(invocation_.settings)),
        options_(TrainerFrom(invocation_)),
        random_(options_.learner.seed, shard) {
    if (!invocation_.settings.duration.empty()) {
      settings_["duration"] = DurationFrom(invocation_.settings, "duration").count();
    }
    settings_["threads"] = options_.learner.threads;
    options_.supply.window.shard = shard;
    options_.supply.window.shards = shards;
    supply_.emplace(run_, options_.architecture, options_.supply);
    if (const auto start = resume ? train::FindGuestStart(run_) : std::nullopt) {
      supply_->Restore(*start);
      random_ = Random(random_.Next(), supply_->samples_trained());
      saved_ = BytesOf(train::GuestState(*start));
    }
  }

  int64_t Refresh() {
    const auto lock = Lock();
    const int64_t credit = WithoutGil([&] { return supply_->Refresh(); });
    if (const auto damage = supply_->chunks().starvation();
        damage && credit < options_.learner.batch_size) {
      Fail("there is nothing to train on, since no new chunk is usable: {}", damage->what());
    }
    return credit;
  }

  nb::dict Draw(int size) {
    const auto lock = Lock();
    if (size < 1 || held() == 0) Fail("the window has nothing to draw");
    const train::Batch batch =
        WithoutGil([&] { return supply_->Draw(size, options_.learner.random_rotation, random_); });
    nb::dict arrays;
    const nb::object x = ArrayOf<uint8_t>(batch.planes);
    arrays["x"] =
        options_.architecture.layout == go::Layout::kNhwc ? x : x.attr("transpose")(0, 2, 3, 1);
    for (const auto& [head, wanted] : batch.targets) {
      arrays[nb::cast(head == "policy" ? "pi" : head)] = ArrayOf<float>(wanted.values);
    }
    arrays["has_value"] = ArrayOf<float>(batch.targets.at("value").present);
    return arrays;
  }

  int64_t held() const { return supply_->chunks().window().size(); }
  double LearningRate(int64_t step) const {
    return MakeSchedule(options_.learner.optimizer)(static_cast<double>(step)).tensor().scalar();
  }
  std::unique_lock<std::mutex> Lock() {
    return WithoutGil([&] { return std::unique_lock(mutex_); });
  }

  const Words& words() const { return words_; }
  const nb::dict& settings() const { return settings_; }
  const nb::object& saved() const { return saved_; }
  const train::TrainerOptions& options() const { return options_; }
  const train::Supply& supply() const { return *supply_; }

 private:
  const Words words_;
  const settings::Invocation invocation_;
  nb::dict settings_;
  const store::RunDirectory run_;
  train::TrainerOptions options_;
  Random random_;
  std::optional<train::Supply> supply_;
  nb::object saved_ = nb::none();
  std::mutex mutex_;
};

// A guest as Python gives it: its state, its ONNX, its function and its step.
using GuestParts = std::tuple<nb::bytes, nb::bytes, nb::object, int64_t>;

cli::RunPlan PlanFor(const RunWindow& window, const settings::Invocation& invocation) {
  if (!invocation.settings.boards.empty()) {
    throw settings::UsageError(
        "this trainer's network is for one board, so it cannot take --boards");
  }
  return {window.options(), SettingsToStore(invocation)};
}

class RunPublisher {
 public:
  RunPublisher(RunWindow& window, const GuestParts& first)
      : window_(window),
        invocation_(InvokeTrainer(window.words())),
        plan_(PlanFor(window, invocation_)),
        owner_(cli::TakeOver(invocation_, plan_, {})) {
    publisher_.emplace(plan_.trainer, owner_, window.supply(), GuestOf(first));
  }

  // Returns the model's name, or nothing if it is held back, and a line for people.
  std::pair<std::optional<std::string>, std::string> Publish(const GuestParts& parts, int64_t steps,
                                                             const std::array<double, 3>& losses,
                                                             std::optional<int64_t> games) {
    const auto lock = window_.Lock();
    const train::Guest guest = GuestOf(parts);
    store::HistoryEntry entry = {.losses = {losses[0], losses[1], losses[2]}, .games = games};
    try {
      relay_.Serve(
          [&](const std::stop_token&) { entry = publisher_->Publish(guest, entry, steps); });
    } catch (const Error& error) {
      // Outputs that are not finite are divergence too.
      if (!error.path().empty()) throw;
      UndoTrainingSettings(invocation_, plan_, owner_);
      throw;
    }
    return {entry.published ? std::optional(entry.model) : std::nullopt, Describe(entry)};
  }

  void Check() const { owner_.Check(); }
  bool holds_back() const { return publisher_->holds_back(); }

 private:
  train::Guest GuestOf(const GuestParts& parts) {
    const auto& [state, onnx, function, step] = parts;
    const net::Architecture& architecture = plan_.trainer.architecture;
    return {.state = {state.c_str(), state.size()},
            .onnx = {onnx.c_str(), onnx.size()},
            .model = relay_.NewModel({.name = fmt::format("that of step {}", step),
                                      .input = architecture.input,
                                      .layout = architecture.layout},
                                     function),
            .step = step};
  }

  RunWindow& window_;
  const settings::Invocation invocation_;
  const cli::RunPlan plan_;
  store::RunOwner owner_;
  Relay relay_;
  std::optional<train::GuestPublisher> publisher_;
  status::Examiner examiner_{owner_.run()};
};

}  // namespace

void BindTraining(nb::module_& module) {
  nb::class_<RunWindow>(module, "Window")
      .def(nb::init<const Words&, int, int, bool>())
      .def("refresh", &RunWindow::Refresh)
      .def("draw", &RunWindow::Draw)
      .def("learning_rate", &RunWindow::LearningRate)
      .def("steps_per_model", [](const RunWindow& window,
                                 int64_t step) { return window.options().StepsPerModelAt(step); })
      .def_prop_ro("held", &RunWindow::held)
      .def_prop_ro("settings", &RunWindow::settings)
      .def_prop_ro("saved", &RunWindow::saved);
  nb::class_<RunPublisher>(module, "Publisher")
      .def(nb::init<RunWindow&, const GuestParts&>(), nb::keep_alive<1, 2>())
      .def("publish", &RunPublisher::Publish, nb::arg("guest"), nb::arg("steps"), nb::arg("losses"),
           nb::arg("games").none())
      .def_prop_ro("holds_back", &RunPublisher::holds_back)
      .def("check", &RunPublisher::Check);
  module.def("read_guest_state", [](const Path& path) {
    return BytesOf(train::GuestState(core::Checkpoint(settings::CheckpointAt(path))));
  });
}

}  // namespace kifumill::python
