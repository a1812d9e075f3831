#include <glog/logging.h>

#include "cli/options/playing.h"
#include "cli/options/process.h"
#include "cli/signals.h"
#include "play/server.h"

namespace kifumill::cli {
namespace {

int ServeBoard(const store::ModelFollower& models) {
  const StopOnSignal signals;
  LOG(INFO) << "Playing with " << models.model()->Describe();
  arena::BotOptions bot = BotFromFlags(ThreadsFromFlags());
  bot.algorithm = mcts::Algorithm::kPuct;
  const play::Server server(FLAGS_listen, HttpFromFlags(), models, bot, SeedFromFlags(),
                            RulesFromFlags());
  LOG(INFO) << "listening on " << server.http().url();
  LOG_IF(WARNING, !server.http().is_on_loopback()) << "Anyone who can reach this address can play";
  fmt::print("Open {} in a browser. Ctrl-C ends the server.\n", server.http().url());
  std::fflush(stdout);
  while (SleepFor(Seconds(3600), signals.token())) continue;
  return 0;
}

Job PreparePlay(Invocation& invocation) {
  if (FLAGS_listen.empty()) throw UsageError("--listen must be HOST:PORT or a port");
  CheckListenFlag();
  return [models = AnyModelFromFlags(invocation)] { return ServeBoard(models); };
}

const Registration kPlayCommand({
    .name = "play",
    .summary = "Serve a board in the browser, to play against a model and to review games.",
    .example = "kifumill play --model=run/models",
    .flags = Join({AnyModelFlags(),
                   FlagsOf({Group::kServing, Group::kPlayingToWin}),
                   {{.name = "listen",
                     .default_value = "8361",
                     .help = "Serve at HOST:PORT; a bare port is on loopback."},
                    {.name = "resign_threshold", .own = true},
                    {.name = "rules",
                     .help = "Those that the page offers first, by one of KataGo's names."},
                    {"cache_size_mb"},
                    {"threads"},
                    {"seed"}}}),
    .elsewhere = "model",
    .prepare = PreparePlay,
});

}  // namespace
}  // namespace kifumill::cli
