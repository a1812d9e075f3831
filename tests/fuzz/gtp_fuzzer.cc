#include "arena/gtp/gtp_engine.h"
#include "base/text.h"
#include "net/model_file.h"
#include "tests/fuzz/fuzzing.h"

namespace kifumill::test {
namespace {

// The smallest board with fixed handicap.
const net::CompiledModel& SmallestModel() {
  static const net::CompiledModel kModel = [] {
    net::Network network({.input = {7}, .trunk_layers = 0, .conv_width = 1, .fc_width = 1}, 1);
    return net::CompiledModel(net::ParseModel(SerializeModel(network)), {net::Precision::kFp32});
  }();
  return kModel;
}

// The first argument of loadsgf is taken as the file's contents, so that no real file is opened.
// Nor may printsgf write one.
std::string WithOwnFile(std::string_view line) {
  const arena::GtpRequest request(line);
  if (request.command() == "printsgf") return request.id() + " printsgf";
  if (request.command() != "loadsgf" || request.size() == 0) return std::string(line);
  return fmt::format("{} loadsgf {} {}", request.id(), FileWith(request.Word(0)).string(),
                     request.size() > 1 ? request.Word(1) : "");
}

}  // namespace

// Each command gets exactly one reply, and leaves a game that can be replayed.
void Fuzz(std::string_view input) {
  const auto algorithm = input.size() % 2 == 0 ? mcts::Algorithm::kPuct : mcts::Algorithm::kGumbel;
  std::string reply;
  arena::GtpEngine engine(
      SmallestModel(), {.bot = {algorithm, 2}, .clock_decides = false},
      {[&](std::string_view text) { reply += text; }, [](Seconds) { return true; }});
  for (const std::string_view raw : Split(input.substr(0, 4096), "\n")) {
    const std::string line = WithOwnFile(raw);
    const arena::GtpRequest request(line);
    reply.clear();
    CHECK(Accepts([&] { engine.Execute(line); })) << line;
    if (request.is_blank()) {
      CHECK_EQ(reply, "");
      continue;
    }
    CHECK(reply.starts_with('=' + request.id()) || reply.starts_with('?' + request.id())) << reply;
    CHECK_EQ(reply.find("\n\n"), reply.size() - 2) << reply;
  }
  reply.clear();
  engine.Execute("komi 0");
  CHECK_EQ(reply, "= \n\n");
}

}  // namespace kifumill::test
