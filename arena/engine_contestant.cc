#include <wordexp.h>

#include <utility>

#include "arena/child_process.h"
#include "arena/contestant.h"
#include "arena/gtp/line_reader.h"
#include "base/error.h"
#include "base/text.h"

namespace kifumill::arena {
namespace {

// GNU Go takes its rules only as options. Those of the user come later, and so prevail.
std::vector<std::string> WithOurRules(std::vector<std::string> words) {
  if (Path(words[0]).filename() != "gnugo") return words;
  words.insert(words.begin() + 1, {"--mode=gtp", "--chinese-rules", "--positional-superko",
                                   "--capture-all-dead", "--play-out-aftermath"});
  return words;
}

class EngineContestant final : public Contestant {
 public:
  EngineContestant(const EngineCommand& command, std::stop_token stop)
      : child_(WithOurRules(command.words)),
        replies_(child_.descriptor()),
        timeout_(command.timeout),
        stop_(std::move(stop)) {}

  ~EngineContestant() override {
    if (child_.Send("quit\n")) replies_.Ready(Seconds(0.2));
  }

  void NewGame(const go::Position& start, uint64_t /*seed*/) override {
    const bool is_first = std::exchange(board_size_, start.size()) == 0;
    Ask(fmt::format("boardsize {}", board_size_));
    Ask("clear_board");
    if (is_first) TellRules();
    Ask(fmt::format("komi {:g}", start.komi()));
    // As moves, since GTP can set up only Black's stones. No part of a position lacks liberties.
    for (go::Point point = 0; point < start.pass(); ++point) {
      const go::Color stone = start.board().at(point);
      if (stone != go::Color::kEmpty) Observe({stone, point});
    }
  }

  void Observe(go::PlayerMove move) override {
    Ask(fmt::format("play {} {}", ColorName(move.color)[0],
                    go::FormatMove(move.move, board_size_)));
  }

  std::optional<go::Move> TakeTurn(go::Color color) override {
    const std::string reply = Ask(fmt::format("{} {}", genmove_, ColorName(color)[0]));
    if (Lowercase(reply) == "resign") return std::nullopt;
    const std::optional<go::Move> move = go::ParseMove(reply, board_size_);
    if (!move) Fail("played an illegal move: \"{:.40}\" is not on the board", reply);
    return move;
  }

 private:
  void TellRules() {
    const auto knows = [&](const std::string& command) {
      const std::string reply = Exchange("known_command " + command);
      return Lowercase(Trim(std::string_view(reply).substr(1))) == "true";
    };
    if (knows("kata-set-rules")) {
      Exchange(R"(kata-set-rules {"ko":"POSITIONAL","scoring":"AREA","tax":"NONE","suicide":false,)"
               R"("hasButton":false,"whiteHandicapBonus":"0","friendlyPassOk":false})");
    } else if (knows("kgs-rules")) {
      Exchange("kgs-rules chinese");
    }
    // We count the stones as they stand.
    if (knows("kgs-genmove_cleanup")) genmove_ = "kgs-genmove_cleanup";
  }

  // The first line of the reply, without its mark. Throws if that is a refusal.
  std::string Ask(const std::string& command) {
    const std::string reply = Exchange(command);
    const std::string_view text = Trim(std::string_view(reply).substr(1));
    if (reply[0] == '?') Fail("refused \"{}\": {:.200}", command, text);
    return std::string(text);
  }

  std::string Exchange(const std::string& command) {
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
    return reply;
  }

  ChildProcess child_;
  LineReader replies_;
  Seconds timeout_;
  std::stop_token stop_;
  int board_size_ = 0;
  std::string genmove_ = "genmove";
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
