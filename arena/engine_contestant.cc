#include <wordexp.h>

#include "arena/child_process.h"
#include "arena/contestant.h"
#include "arena/line_reader.h"
#include "base/error.h"
#include "base/text.h"

namespace kifumill::arena {
namespace {

class EngineContestant final : public Contestant {
 public:
  EngineContestant(const EngineCommand& command, std::stop_token stop)
      : child_(command.words),
        replies_(child_.descriptor()),
        timeout_(command.timeout),
        stop_(std::move(stop)) {}

  ~EngineContestant() override {
    if (child_.Send("quit\n")) replies_.Ready(Seconds(0.2));
  }

  void NewGame(const go::Position& start, uint64_t /*seed*/) override {
    board_size_ = start.size();
    Ask(fmt::format("boardsize {}", board_size_));
    Ask("clear_board");
    Ask(fmt::format("komi {:g}", start.komi()));
  }

  void Observe(go::PlayerMove move) override {
    Ask(fmt::format("play {} {}", ColorName(move.color)[0],
                    go::FormatMove(move.move, board_size_)));
  }

  std::optional<go::Move> TakeTurn(go::Color color) override {
    const std::string reply = Ask(fmt::format("genmove {}", ColorName(color)[0]));
    if (Lowercase(reply) == "resign") return std::nullopt;
    const std::optional<go::Move> move = go::ParseMove(reply, board_size_);
    if (!move) Fail("played an illegal move: \"{:.40}\" is not on the board", reply);
    return move;
  }

 private:
  // The first line of the reply, without its mark.
  std::string Ask(const std::string& command) {
    child_.Send(command + '\n');
    const Stopwatch waited;
    std::string reply;
    while (true) {
      const bool ready = replies_.Ready(Seconds(0.05));
      if (stop_.stop_requested()) Fail("was interrupted");
      if (waited.seconds() > timeout_.count()) {
        Fail("hung: no reply to \"{}\" in {}", command, FormatDuration(timeout_.count()));
      }
      if (!ready) continue;
      const std::optional<std::string> line = replies_.Next();
      if (!line) Fail("died before it answered \"{}\"", command);
      if (Trim(*line).empty() && !reply.empty()) break;
      // Some engines print a banner first.
      if (reply.empty() && (line->starts_with('=') || line->starts_with('?'))) reply = *line;
    }
    const std::string_view text = Trim(std::string_view(reply).substr(1));
    if (reply[0] == '?') Fail("refused \"{}\": {:.200}", command, text);
    return std::string(text);
  }

  ChildProcess child_;
  LineReader replies_;
  Seconds timeout_;
  std::stop_token stop_;
  int board_size_ = 0;
};

}  // namespace

std::vector<std::string> SplitCommand(const std::string& command) {
  wordexp_t expansion;
  if (wordexp(command.c_str(), &expansion, WRDE_NOCMD) != 0) {
    Fail("\"{}\" is not a plain command; put pipes and the like in a script", command);
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  if (words.empty()) Fail("the engine's command is empty");
  return words;
}

std::unique_ptr<Contestant> MakeEngineContestant(const EngineCommand& command,
                                                 const std::stop_token& stop) {
  return std::make_unique<EngineContestant>(command, stop);
}

}  // namespace kifumill::arena
