#include <nlohmann/json.hpp>

#include "cli/network_flags.h"
#include "cli/settings/saved_settings.h"
#include "train/bootstrap.h"

namespace kifumill::cli {
namespace {

int RunBootstrap(const Invocation& invocation) {
  const RunDirectory run = RunDirectoryFromFlags();
  net::Network network(ArchitectureFromFlags(), SeedFromFlags());
  const std::string model = train::Bootstrap(run, network);
  SaveSettings(invocation, run);
  PrintSummary({{"model", model}},
               fmt::format("wrote {} ({})", model, Describe(network.architecture())));
  return 0;
}

const Registration kBootstrapCommand({
    .name = "bootstrap",
    .summary = "Start a run with a model of random weights.",
    .example = "kifumill bootstrap --base_dir=run --board_size=9",
    .flags = Join({{{"base_dir"}}, NetworkFlags(), {{"seed"}, {"json"}}}),
    .run = RunBootstrap,
});

}  // namespace
}  // namespace kifumill::cli
