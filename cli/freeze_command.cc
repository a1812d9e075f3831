#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/network_flags.h"
#include "net/model_file.h"

namespace kifumill::cli {
namespace {

int RunFreeze(const Invocation& invocation) {
  const Path output = FLAGS_output;
  if (output.empty()) throw UsageError("freeze needs --output");
  if (Lowercase(output.extension().string()) == ".onnx") {
    throw UsageError(
        "--output must end in .minigo or .pb, or be a folder: this release writes no ONNX");
  }
  const Path prefix = CheckpointAt(FLAGS_checkpoint.empty() ? RunDirectoryFromFlags().checkpoints()
                                                            : Path(FLAGS_checkpoint));
  net::Network network(core::Checkpoint(prefix), ArchitectureFromFlags());
  CheckNetworkFlags(invocation, network.architecture());
  net::ExportModel(network, output);
  PrintSummary({{"output", FLAGS_output}},
               fmt::format("wrote {} ({})", FLAGS_output, Describe(network.architecture())));
  return 0;
}

const Registration kFreezeCommand({
    .name = "freeze",
    .summary = "Turn a checkpoint, ours or Minigo's, into a model.",
    .example = "kifumill freeze --checkpoint=run/checkpoints --output=best.minigo",
    .flags = Join({{{"base_dir"},
                    {"checkpoint"},
                    {.name = "output",
                     .help = "A .minigo file, a .pb file, or else a SavedModel folder."}},
                   AssumedNetworkFlags(),
                   {{"json"}}}),
    .run = RunFreeze,
});

}  // namespace
}  // namespace kifumill::cli
