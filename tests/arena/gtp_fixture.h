#pragma once

#include "arena/gtp/gtp_engine.h"
#include "base/text.h"
#include "tests/support/tiny_network.h"

namespace kifumill::arena {

class GtpEngineTest : public testing::Test {
 protected:
  void Start(net::Network network, int readouts = 4) {
    Start(test::Compiled(std::move(network)),
          {.bot = {.readouts = readouts, .resign_threshold = 1}});
  }
  void StartTrained(const GtpOptions& options = {.bot = {.readouts = 16}}) {
    Start(test::TrainedModel(), options);
  }
  void Start(std::shared_ptr<const net::CompiledModel> model, const GtpOptions& options) {
    engine_.reset();
    model_ = std::move(model);
    polls_ = 0;
    engine_.emplace(*model_, options,
                    GtpEngine::Channel{[this](std::string_view text) { written_ += text; },
                                       [this](Seconds) { return ++polls_ % 20 < 2; }});
  }
  void SetUp() override { Start({test::TinyArchitecture(9), 1}); }

  // The reply, without the blank line that must end it.
  std::string Ask(std::string_view line) {
    written_.clear();
    engine_->Execute(line);
    EXPECT_EQ(written_.find("\n\n"), written_.size() - 2) << line;
    return std::string(Trim(written_));
  }
  void Do(std::string_view lines) {
    for (const std::string_view line : Split(lines, ";")) EXPECT_EQ(Ask(line)[0], '=') << line;
  }
  int Stones() {
    return std::ranges::count_if(Ask("showboard"), [](char c) { return c == 'X' || c == 'O'; });
  }
  // Whose turn it is shows in the stone that a move without a colour adds.
  bool WhiteIsToPlay() {
    const auto before = std::ranges::count(Ask("showboard"), 'O');
    Ask("lz-genmove_analyze");
    return std::ranges::count(Ask("showboard"), 'O') > before;
  }
  std::string Sgf(std::string_view text) const {
    test::Write(dir_ / "game.sgf", text);
    return dir_ / "game.sgf";
  }

  test::TempDir dir_;
  std::shared_ptr<const net::CompiledModel> model_;
  std::optional<GtpEngine> engine_;
  std::string written_;
  int polls_ = 0;
};

}  // namespace kifumill::arena
