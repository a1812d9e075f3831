#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "store/run_parts.h"
#include "train/validation.h"

namespace kifumill::cli {
namespace {

int RunValidate(const net::CompiledModel& model, const std::vector<Path>& files,
                go::Layout layout) {
  const train::Validation result = train::Validate(
      model, files,
      {.layout = layout, .compression = CompressionFromFlags(), .threads = ThreadsFromFlags()});
  if (result.examples == 0) Fail("no file has a usable example");
  PrintSummary(
      {{"examples", result.examples},
       {"games", result.games},
       {"policy_loss", result.policy_loss},
       {"value_loss", result.value_loss},
       {"top1", result.top1},
       {"skipped", result.skipped_files}},
      fmt::format("{} on {} examples of {}: policy loss {:.4f}, value loss {:.4f}, top-1 {:.1f}%",
                  model.name(), result.examples, Counted(result.games, "game"), result.policy_loss,
                  result.value_loss, 100 * result.top1));
  return BatchStatus(result.examples, result.skipped_files);
}

Job PrepareValidate(Invocation& invocation) {
  const std::vector<std::string> holdout = {RunDirectoryFromFlags().holdout()};
  const auto model = ModelFromFlags().model();
  const std::vector<Path> files = store::FindExamples(
      invocation.arguments.empty() ? holdout : invocation.arguments, store::Part::kHoldout);
  const go::Layout layout = RecordLayoutFromFlags(invocation, model->layout());
  return [=] { return RunValidate(*model, files, layout); };
}

const Registration kValidateCommand({
    .name = "validate",
    .summary = "Measure a model's losses and accuracy on holdout games.",
    .arguments = "[FILE_OR_DIR...]",
    .example = "kifumill validate --model=run/models run/data/holdout",
    .flags = Join({RecordReadingFlags(), {{"threads"}, {"strict"}, {"json"}}}),
    .elsewhere = "model",
    .prepare = PrepareValidate,
});

}  // namespace
}  // namespace kifumill::cli
