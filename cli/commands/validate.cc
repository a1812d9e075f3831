#include <nlohmann/json.hpp>

#include "cli/model_flags.h"
#include "cli/record_flags.h"
#include "train/validation.h"

namespace kifumill::cli {
namespace {

int RunValidate(const Invocation& invocation) {
  const std::vector<std::string> holdout = {RunDirectoryFromFlags().holdout()};
  const auto model = ModelFromFlags();
  const std::vector<Path> files =
      preprocessing::FindRecordFiles(invocation.arguments.empty() ? holdout : invocation.arguments);
  const train::Validation result =
      train::Validate(*model, files,
                      {.layout = RecordLayoutFromFlags(invocation, model->layout()),
                       .compression = CompressionFromFlags(),
                       .threads = ThreadsFromFlags()});
  if (result.examples == 0) Fail("no file has a usable example");
  PrintSummary(
      {{"examples", result.examples},
       {"policy_loss", result.policy_loss},
       {"value_loss", result.value_loss},
       {"top1", result.top1},
       {"skipped", result.skipped_files}},
      fmt::format("{} on {} examples: policy loss {:.4f}, value loss {:.4f}, top-1 {:.1f}%",
                  model->name(), result.examples, result.policy_loss, result.value_loss,
                  100 * result.top1));
  return BatchStatus(result.examples, result.skipped_files);
}

const Registration kValidateCommand({
    .name = "validate",
    .summary = "Measure a model's losses and accuracy on holdout games.",
    .arguments = "[FILE_OR_DIR...]",
    .example = "kifumill validate --model=run/models run/data/holdout",
    .flags = Join({{{"base_dir"}, {"model"}},
                   InferenceFlags("fp32"),
                   {RecordLayoutFlag(), CompressionFlag(), ThreadsFlag(), {"strict"}, {"json"}}}),
    .run = RunValidate,
});

}  // namespace
}  // namespace kifumill::cli
