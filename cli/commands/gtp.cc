#include <unistd.h>

#include <cstdio>

#include <glog/logging.h>

#include "arena/gtp_engine.h"
#include "arena/line_reader.h"
#include "cli/built_in_model.h"
#include "cli/model_flags.h"
#include "net/model_file.h"
#include "store/models.h"

namespace kifumill::cli {
namespace {

std::shared_ptr<const net::CompiledModel> ModelToPlayWith(const Invocation& invocation) {
  if (invocation.Has("model") || invocation.Has("base_dir") ||
      !net::ListModels(ModelPathFromFlags()).empty()) {
    return ModelFromFlags();
  }
  net::Model model = net::ParseModel(BuiltInModel());
  model.name = "built-in 9x9";
  return std::make_shared<const net::CompiledModel>(std::move(model), InferenceFromFlags());
}

int RunGtp(const Invocation& invocation) {
  const auto model = ModelToPlayWith(invocation);
  LOG(INFO) << "Playing with " << model->Describe();
  arena::LineReader input(STDIN_FILENO);
  bool output_is_open = true;
  const auto write = [&](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    output_is_open = std::fflush(stdout) == 0 && output_is_open;
  };
  arena::GtpEngine engine(
      *model,
      {.bot = {AlgorithmFromFlags(), FLAGS_num_readouts, ResignThresholdFromFlags(),
               ThreadsFromFlags(), CacheBytesFromFlags()},
       .clock_decides =
           !invocation.Has("num_readouts") && AlgorithmFromFlags() == mcts::Algorithm::kPuct,
       .komi = static_cast<float>(FLAGS_komi),
       .seed = SeedFromFlags()},
      {write, [&](Seconds patience) { return !output_is_open || input.Ready(patience); }});
  while (output_is_open) {
    const std::optional<std::string> line = input.Next();
    if (!line || !engine.Execute(*line)) break;
  }
  return 0;
}

const Registration kGtpCommand({
    .name = "gtp",
    .summary = "Play by the Go Text Protocol, on standard input and output.",
    .example = "kifumill gtp --model=run/models --num_readouts=800",
    .flags = WithDefaults(Join({{{"base_dir"},
                                 {.name = "model",
                                  .help = "A model, or a folder whose newest is taken. The default "
                                          "is models/, or else the built-in 9x9 model."}},
                                SearchFlags(),
                                InferenceFlags(),
                                {ThreadsFlag(), {"seed"}}}),
                          {{"num_readouts", "1600"}}),
    .run = RunGtp,
});

}  // namespace
}  // namespace kifumill::cli
