#include "python/flags.h"

#include "cli/options/playing.h"
#include "cli/ownership.h"
#include "cli/program.h"

namespace kifumill::python {
namespace {

using cli::FlagsOf;
using cli::Group;

cli::Invocation InvokeAfresh(const cli::Command& command, const Words& words) {
  // An earlier call may have set flags that this command reads but does not take.
  for (const cli::Setting& setting : cli::AllSettings()) {
    cli::PutFlag(setting.name,
                 gflags::GetCommandLineFlagInfoOrDie(setting.name.c_str()).default_value);
  }
  return Invoke(command, words);
}

}  // namespace

cli::Invocation InvokeWorker(const Words& words) {
  static const cli::Command kCommand = {
      .name = "selfplay",
      .flags = cli::Join(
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
  return InvokeAfresh(kCommand, words);
}

cli::Invocation InvokeTrainer(const Words& words) {
  static const cli::Command kCommand = {.name = "train",
                                        .flags = cli::Join({{{"base_dir"},
                                                             {"steps"},
                                                             {"duration"},
                                                             {"max_loss_ratio"},
                                                             {"threads"},
                                                             {"seed"},
                                                             {"json"}},
                                                            cli::StoredFlags()}),
                                        .recipe = "fast",
                                        .owns_run = true};
  cli::Invocation invocation = InvokeAfresh(kCommand, words);
  cli::SettleGrowth(invocation);
  cli::SettleMaturity(invocation);
  cli::SettleImportedTerms(invocation);
  return invocation;
}

nb::dict ValuesOf(const cli::Invocation& invocation) {
  nb::dict values;
  for (const cli::Flag& flag : invocation.command->flags) {
    const auto info = gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str());
    const nb::object text = nb::cast(cli::FlagValue(flag.name));
    values[flag.name.c_str()] = info.type == "string" ? text
                                : info.type == "bool"
                                    ? nb::object(nb::bool_(info.current_value == "true"))
                                : info.type == "double" ? nb::object(nb::float_(text))
                                                        : nb::object(nb::int_(text));
  }
  return values;
}

}  // namespace kifumill::python
