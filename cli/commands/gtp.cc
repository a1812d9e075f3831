#include <unistd.h>
#include <cstdio>

#include <glog/logging.h>

#include "arena/gtp/gtp_engine.h"
#include "arena/gtp/line_reader.h"
#include "cli/built_in.h"
#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "store/models.h"

namespace kifumill::cli {
namespace {

std::shared_ptr<const net::CompiledModel> ModelToPlayWith(const Invocation& invocation) {
  const bool has_own = invocation.Has("model") || invocation.Has("base_dir") ||
                       !store::ListModels(ModelPathFromFlags()).empty();
  return has_own && !NamesBuiltIn(FLAGS_model) ? ModelFromFlags()
                                               : BuiltInModel(InferenceFromFlags());
}

int ServeGtp(const net::CompiledModel& model, const arena::GtpOptions& options) {
  LOG(INFO) << "Playing with " << model.Describe();
  model.WarnIfTrainedAtOther(options.komi);
  arena::LineReader input(STDIN_FILENO);
  bool output_is_open = true;
  const auto write = [&](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    output_is_open = std::fflush(stdout) == 0 && output_is_open;
  };
  arena::GtpEngine engine(model, options, {write, [&](Seconds patience) {
                                             return !output_is_open || input.Ready(patience);
                                           }});
  while (output_is_open) {
    const std::optional<std::string> line = input.Next();
    if (!line || !engine.Execute(*line)) break;
  }
  return 0;
}

Job PrepareGtp(Invocation& invocation) {
  const auto model = ModelToPlayWith(invocation);
  const arena::GtpOptions options = {
      .bot = BotFromFlags(ThreadsFromFlags()),
      .clock_decides = !invocation.Has("num_readouts") && FLAGS_search == "puct",
      .komi = KomiFor(invocation, {model.get()}),
      .seed = SeedFromFlags()};
  return [=] { return ServeGtp(*model, options); };
}

const Registration kGtpCommand({
    .name = "gtp",
    .summary = "Play by the Go Text Protocol, on standard input and output.",
    .example = "kifumill gtp --model=run/models --num_readouts=800",
    .flags = Join({{{"base_dir"},
                    {.name = "model",
                     .help = "A model, or a folder whose newest is taken. The default is models/, "
                             "or else the built-in 9x9 model."}},
                   AsOwn(FlagsOf({Group::kRecipe, Group::kSearch})),
                   FlagsOf({Group::kGame, Group::kPlayingToWin, Group::kInference}),
                   {{.name = "num_readouts", .own = true, .default_value = "1600"},
                    {"cache_size_mb"},
                    {"threads"},
                    {"seed"}}}),
    .elsewhere = "model",
    .prepare = PrepareGtp,
});

}  // namespace
}  // namespace kifumill::cli
