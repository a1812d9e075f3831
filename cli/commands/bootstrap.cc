#include <nlohmann/json.hpp>

#include "cli/options/process.h"
#include "cli/ownership.h"
#include "store/models.h"
#include "train/bootstrap.h"

namespace kifumill::cli {
namespace {

int WriteFirstModel(const RunPlan& plan, const store::RunOwner& owner) {
  train::CheckNotBegun(owner.run());
  net::Network network = plan.trainer.FirstNetwork();
  train::Bootstrap(owner, network);
  const std::string model = ModelFile(owner.run(), store::kFirstModel);
  PrintSummary({{"model", model}},
               fmt::format("wrote {} ({})", model, Describe(network.architecture())));
  return 0;
}

Job PrepareBootstrap(Invocation& invocation) {
  train::CheckNotBegun(RunDirectoryFromFlags());
  return [&invocation, plan = PlanRun(invocation)] {
    return AsOwner(invocation, plan, {},
                   [&](const store::RunOwner& owner) { return WriteFirstModel(plan, owner); });
  };
}

const Registration kBootstrapCommand({
    .name = "bootstrap",
    .summary = "Start a run with a model of random weights, or from another model.",
    .example = "kifumill bootstrap --base_dir=run --recipe=fast --board_size=9",
    .flags = Join({{{"base_dir"}, {"from_model"}, {"seed"}, {"json"}}, StoredFlags()}),
    .owns_run = true,
    .prepare = PrepareBootstrap,
});

}  // namespace
}  // namespace kifumill::cli
