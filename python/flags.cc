#include "python/flags.h"

#include <glog/logging.h>
#include "cli/command_line.h"
#include "net/model_file.h"
#include "settings/options/process.h"
#include "store/models.h"
#include "train/external_network.h"

namespace kifumill::python {

using settings::FlagsOf;
using settings::Group;

namespace {

constexpr std::array kStartFlags = {"checkpoint", "from_model"};

settings::Command TrainerCommand(std::string_view name, bool begins_as_ours) {
  settings::Command command = *std::ranges::find(cli::Commands(), "run", &settings::Command::name);
  if (name == "train") {
    command.name = name;
    command.flags =
        settings::Join({{{"base_dir"}, {"steps"}, {"duration"}, {"max_loss_ratio"}},
                        {{"checkpoint"}, {"from_model"}, {"threads"}, {"seed"}, {"json"}},
                        settings::StoredFlags()});
  }
  std::erase_if(command.flags, [&](const settings::Flag& flag) {
    return !begins_as_ours && std::ranges::count(kStartFlags, flag.name) > 0;
  });
  return command;
}

}  // namespace

settings::Invocation InvokeWorker(const Words& words) {
  static const settings::Command kCommand = {
      .name = "selfplay",
      .flags = settings::Join(
          {{{"base_dir"}, {"num_games"}, {"num_examples"}, {"run_forever"}},
           {{"output_dir"}, {"holdout_dir"}, {"sgf_dir"}, {"openings"}},
           {{"abort_file"}, {"worker_id"}, {"cache_size_mb"}, {"threads"}, {"seed"}, {"verbose"}},
           FlagsOf({Group::kData, Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay}),
           {{.name = "parallel_games", .own = true, .default_value = "128"}}}),
      .is_worker = true,
      .elsewhere = "output_dir"};
  return Invoke(cli::ParseCommandLine(kCommand, words));
}

settings::Invocation InvokeSearch(const Words& words) {
  static const settings::Command kCommand = {
      .name = "search",
      .flags = settings::Join(
          {{{"base_dir"}, {"model"}, {"input_features"}, {"cache_size_mb"}, {"threads"}, {"seed"}},
           FlagsOf({Group::kRecipe, Group::kSearch, Group::kPlayingToWin, Group::kInference}),
           {{"noise_mix"}, {"gumbel_moves"}, {"gumbel_temperature"}, {"mature_steps"}},
           {{"virtual_losses"}},
           {{.name = "parallel_games", .own = true}}}),
      .elsewhere = "model"};
  return Invoke(cli::ParseCommandLine(kCommand, words));
}

settings::Invocation InvokeTrainer(const Words& words, std::string_view command, bool has_net) {
  static const std::array kAsOurs = {TrainerCommand("train", true), TrainerCommand("run", true)};
  static const std::array kOthers = {TrainerCommand("train", false), TrainerCommand("run", false)};
  settings::Given given = cli::ParseCommandLine(kAsOurs[command == "run"], words);
  const auto has_begun = [&] {
    return train::FindExternalStart(RunDirectoryFrom(WithoutRun(given))).has_value();
  };
  if (!has_net && !has_begun()) return Invoke(given);

  for (const char* flag : kStartFlags) {
    if (given.flags.erase(flag) == 0) continue;
    if (!has_begun()) {
      throw settings::UsageError(fmt::format(
          "--{} and --net exclude each other; a network can call kifumill.torch.load itself",
          flag));
    }
    LOG(WARNING) << "The run has begun, so --" << flag << " is passed over";
  }
  given.command = &kOthers[command == "run"];
  return Invoke(given);
}

std::optional<int64_t> StepOfNewestModel(const store::RunDirectory& run) {
  const std::vector<Path> models = store::ListModels(run.models());
  return models.empty() ? std::nullopt : net::LoadModel(models.back()).step;
}

nb::dict ValuesOf(const settings::Invocation& invocation) {
  nb::dict values;
  for (const settings::Flag& flag : invocation.command->flags) {
    std::visit([&](const auto& value) { values[flag.name.c_str()] = value; },
               invocation.settings.Get(flag.name));
  }
  return values;
}

}  // namespace kifumill::python
