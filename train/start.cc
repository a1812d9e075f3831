#include "train/start.h"

#include <ranges>

#include <glog/logging.h>

#include "store/history.h"
#include "store/models.h"

namespace kifumill::train {
namespace {

int64_t NumberOf(const Path& path) {
  return store::ModelNumber(path.filename().native()).value_or(-1);
}

// Those without a number, such as TensorFlow's "model.ckpt-900", keep their own order.
std::vector<Path> OldestFirst(const store::RunDirectory& run) {
  std::vector<Path> prefixes = core::ListCheckpoints(run.checkpoints(), run.fs());
  std::ranges::stable_sort(prefixes, {}, NumberOf);
  return prefixes;
}

}  // namespace

void CheckNotBehind(const store::RunDirectory& run, const Path& start) {
  const std::vector<Path> models = store::ListModels(run.models(), run.fs());
  if (models.empty()) return;
  const int64_t newest = NumberOf(models.back());
  const std::vector<Path> own = OldestFirst(run);
  if (models.back().stem() != store::TrainedModelName(newest) || own.empty() ||
      newest <= NumberOf(own.back()))
    return;
  throw Error(run.checkpoints(), fmt::format("the run has got to {}, but its last checkpoint is "
                                             "{}; 'kifumill rollback --to={}' goes on from there",
                                             models.back().stem().string(),
                                             start.filename().string(), NumberOf(start)));
}

std::optional<core::Checkpoint> LastTrained(const store::RunDirectory& run, int& damaged) {
  const std::vector<Path> own = OldestFirst(run);
  for (const Path& prefix : own | std::views::reverse) {
    try {
      core::Checkpoint checkpoint(prefix, run.fs());
      if (!checkpoint.entries().contains(kSamplesTrainedName)) continue;
      for (const auto& [name, entry] : checkpoint.entries()) checkpoint.Read(name);
      return checkpoint;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kDamaged) throw;
      LOG(WARNING) << "Passing over " << error.what();
      ++damaged;
    }
  }
  return std::nullopt;
}

std::optional<Start> FindStart(const store::RunDirectory& run, const Path& named) {
  int damaged = 0;
  if (auto trained = LastTrained(run, damaged)) {
    CheckNotBehind(run, trained->prefix());
    return Start{std::move(*trained), true};
  }
  if (!named.empty()) return Start{core::Checkpoint(named, run.fs())};

  const auto refuse = [&](std::string_view cause) {
    return Error(run.checkpoints(), fmt::format("{}; name one with --checkpoint", cause));
  };
  if (damaged > 0) throw refuse("no trained checkpoint here is whole");
  const std::vector<Path> own = OldestFirst(run);
  const std::vector<Path> models = store::ListModels(run.models(), run.fs());
  if (own.empty() && models.empty()) {
    if (store::ReadHistory(run).empty()) return std::nullopt;
    throw refuse(
        "the run has a history but no model or checkpoint. To begin again on its games, remove "
        "history.jsonl");
  }
  if (own.empty()) throw refuse("the run has models but no checkpoint");

  // Nothing tells the age of a checkpoint without a number, but someone put it here to be used.
  const auto numbered =
      std::ranges::find_if(own, [](const Path& prefix) { return NumberOf(prefix) >= 0; });
  if (numbered != own.begin()) return Start{core::Checkpoint(numbered[-1], run.fs())};
  if (!models.empty() && NumberOf(own.back()) < NumberOf(models.back())) {
    throw refuse(fmt::format("the run has got to {}, but no checkpoint since {} is left",
                             models.back().stem().string(), own.back().filename().string()));
  }
  return Start{core::Checkpoint(own.back(), run.fs())};
}

}  // namespace kifumill::train
