#include "python/flags.h"

#include "cli/command_line.h"

namespace kifumill::python {

using settings::FlagsOf;
using settings::Group;

settings::Invocation InvokeWorker(const Words& words) {
  static const settings::Command kCommand = {
      .name = "selfplay",
      .flags = settings::Join(
          {{{"base_dir"},
            {"num_games"},
            {"run_forever"},
            {"output_dir"},
            {"holdout_dir"},
            {"sgf_dir"}},
           {{"abort_file"}, {"worker_id"}, {"cache_size_mb"}, {"threads"}, {"seed"}, {"verbose"}},
           FlagsOf({Group::kData, Group::kRecipe, Group::kGame, Group::kSearch, Group::kPlay}),
           {{.name = "parallel_games", .own = true, .default_value = "128"}}}),
      .is_worker = true,
      .elsewhere = "output_dir"};
  return Invoke(cli::ParseCommandLine(kCommand, words));
}

settings::Invocation InvokeTrainer(const Words& words) {
  static const settings::Command kCommand = {.name = "train",
                                             .flags = settings::Join({{{"base_dir"},
                                                                       {"steps"},
                                                                       {"duration"},
                                                                       {"max_loss_ratio"},
                                                                       {"threads"},
                                                                       {"seed"},
                                                                       {"json"}},
                                                                      settings::StoredFlags()}),
                                             .recipe = "fast",
                                             .owns_run = true};
  return Invoke(cli::ParseCommandLine(kCommand, words));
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
