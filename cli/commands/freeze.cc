#include <nlohmann/json.hpp>

#include "cli/network_flags.h"
#include "net/model_file.h"

DEFINE_string(convert, "", "A .minigo or .pb model to rewrite, instead of a checkpoint.");

namespace kifumill::cli {
namespace {

// These two return what they wrote, in a few words.
std::string FreezeCheckpoint(const Invocation& invocation) {
  const Path prefix = CheckpointAt(FLAGS_checkpoint.empty() ? RunDirectoryFromFlags().checkpoints()
                                                            : Path(FLAGS_checkpoint));
  net::Network network(core::Checkpoint(prefix), ArchitectureFromFlags());
  CheckNetworkFlags(invocation, network.architecture());
  net::ExportModel(network, FLAGS_output);
  return Describe(network.architecture());
}

std::string ConvertModel() {
  if (!FLAGS_checkpoint.empty())
    throw UsageError("freeze takes --checkpoint or --convert, not both");
  const net::Model model = net::LoadModel(FLAGS_convert);
  net::ExportModel(model, FLAGS_output);
  return fmt::format("{0}x{0}, {1}", model.input.board_size, Name(model.input.features));
}

int RunFreeze(const Invocation& invocation) {
  if (FLAGS_output.empty()) throw UsageError("freeze needs --output");
  const std::string what = FLAGS_convert.empty() ? FreezeCheckpoint(invocation) : ConvertModel();
  PrintSummary({{"output", FLAGS_output}}, fmt::format("wrote {} ({})", FLAGS_output, what));
  return 0;
}

const Registration kFreezeCommand({
    .name = "freeze",
    .summary = "Turn a checkpoint, ours or Minigo's, into a model.",
    .example = "kifumill freeze --checkpoint=run/checkpoints --output=best.minigo",
    .flags = Join({{{"base_dir"},
                    {"checkpoint"},
                    {"convert"},
                    {.name = "output",
                     .help = "A .minigo, .pb or .onnx file, or else a SavedModel folder."}},
                   AssumedNetworkFlags(),
                   {{"json"}}}),
    .run = RunFreeze,
});

}  // namespace
}  // namespace kifumill::cli
