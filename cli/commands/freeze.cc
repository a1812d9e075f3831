#include <nlohmann/json.hpp>

#include "cli/built_in.h"
#include "cli/options/network.h"
#include "cli/options/process.h"
#include "net/other_board.h"

namespace kifumill::cli {
namespace {

int ReportFrozen(const std::string& what) {
  PrintSummary({{"output", FLAGS_output}}, fmt::format("wrote {} ({})", FLAGS_output, what));
  return 0;
}

Job PrepareFreeze(Invocation& invocation) {
  if (FLAGS_output.empty()) throw UsageError("freeze needs --output");
  if (!FLAGS_convert.empty()) {
    if (!FLAGS_checkpoint.empty())
      throw UsageError("freeze takes --checkpoint or --convert, not both");
    net::Model model = LoadModelOrBuiltIn(FLAGS_convert);
    if (invocation.Has("board_size")) model = OnOtherBoard(model, FLAGS_board_size);
    if (invocation.Has("komi")) model.komi = static_cast<float>(FLAGS_komi);
    return [=] {
      net::ExportModel(model, FLAGS_output);
      return ReportFrozen(
          fmt::format("{0}x{0}, {1}", model.input.board_size, Name(model.input.features)));
    };
  }
  if (invocation.Has("board_size")) throw UsageError("--board_size goes with --convert");
  const Path prefix = CheckpointAt(FLAGS_checkpoint.empty() ? RunDirectoryFromFlags().checkpoints()
                                                            : Path(FLAGS_checkpoint));
  const auto network =
      std::make_shared<net::Network>(core::Checkpoint(prefix), ArchitectureFromFlags());
  AdoptArchitecture(invocation, network->architecture());
  if (invocation.Has("komi") || (invocation.Knows("komi") && !network->komi())) {
    network->set_komi(static_cast<float>(FLAGS_komi));
  }
  return [=] {
    net::ExportModel(*network, FLAGS_output);
    return ReportFrozen(Describe(network->architecture()));
  };
}

const Registration kFreezeCommand({
    .name = "freeze",
    .summary = "Turn a checkpoint, ours or Minigo's, into a model.",
    .example = "kifumill freeze --checkpoint=run/checkpoints --output=best.minigo",
    .flags = {{"base_dir"},
              {"checkpoint"},
              {"convert"},
              {.name = "output",
               .help = "A .minigo, .pb or .onnx file, or else a SavedModel folder."},
              {"json"},
              {.name = "board_size",
               .own = true,
               .help = "With --convert, the board that the new file is for."},
              {"input_layout"},
              {"use_swish"},
              {.name = "komi", .help = "What the model is to say that it was trained with."}},
    .elsewhere = "checkpoint",
    .prepare = PrepareFreeze,
});

}  // namespace
}  // namespace kifumill::cli
