#include <fmt/format.h>

#include "cli/model_flags.h"
#include "cli/record_flags.h"
#include "preprocessing/evaluate_file.h"

namespace kifumill::cli {
namespace {

int RunPredict(const Invocation& invocation) {
  if (invocation.arguments.empty()) throw UsageError("predict needs a file of records");
  const auto model = ModelFromFlags();
  const auto evaluator = model->NewEvaluator();
  const go::Layout layout = RecordLayoutFromFlags(invocation, model->layout());
  for (const Path& file : preprocessing::FindRecordFiles(invocation.arguments)) {
    preprocessing::EvaluateFile(
        *evaluator, file, layout, CompressionFromFlags(),
        [](const preprocessing::Example&, std::span<const float> policy, float value) {
          fmt::print("{{\"policy\":[{}],\"value\":{}}}\n", fmt::join(policy, ","), value);
        });
  }
  return 0;
}

const Registration kPredictCommand({
    .name = "predict",
    .summary = "Print a model's policy and value, a line of JSON for each position.",
    .arguments = "FILE...",
    .example = "kifumill predict --model=best.minigo game.tfrecord.zz",
    .flags = Join({{{"base_dir"}, {"model"}},
                   InferenceFlags("fp32"),
                   {RecordLayoutFlag(),
                    CompressionFlag(),
                    {.name = "json", .help = "The lines are JSON either way."}}}),
    .run = RunPredict,
});

}  // namespace
}  // namespace kifumill::cli
