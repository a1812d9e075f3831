#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "go/sgf/writer.h"
#include "tests/support/boards.h"
#include "tests/support/process.h"

// GNU Go as a second opinion on the rules and on our SGF.

namespace kifumill::go {
namespace {

// GTP commands, each with the words that we expect in its answer, in any order.
class GnuGoScript {
 public:
  void Expect(const std::string& command, const std::string& answer = "") {
    steps_.emplace_back(command, answer);
  }

  void ExpectStones(const Board& board) {
    for (const Color color : {Color::kBlack, Color::kWhite}) {
      std::string stones;
      for (Point point = 0; point < board.points(); ++point) {
        if (board.at(point) == color) stones += FormatMove(point, board.size()) + ' ';
      }
      Expect(fmt::format("list_stones {}", ColorName(color)), stones);
    }
  }

  void Run() const {
    std::string input;
    for (const auto& [command, answer] : steps_) input += command + '\n';
    const test::Outcome gnugo =
        test::Process({test::GnuGo(), "--mode=gtp", "--chinese-rules", "--positional-superko"},
                      input)
            .Wait();
    const std::vector<std::string_view> answers = Split(gnugo.out, "\n");
    ASSERT_EQ(answers.size(), steps_.size()) << gnugo.err;
    for (size_t i = 0; i < answers.size(); ++i) {
      ASSERT_EQ(Words(answers[i]), Words("= " + steps_[i].second))
          << "step " << i << ": " << steps_[i].first;
    }
  }

 private:
  static std::set<std::string_view> Words(std::string_view text) {
    const std::vector<std::string_view> words = Split(text, " ");
    return {words.begin(), words.end()};
  }

  std::vector<std::pair<std::string, std::string>> steps_;
};

TEST(GnuGo, AgreesOnLegalMovesAndCaptures) {
  SKIP_WITHOUT(test::GnuGo());
  GnuGoScript script;
  Random random(1);
  int captures = 0;
  int repetitions = 0;
  std::vector<int> sizes = {6, 7, 8, 9, 9, 9, 13, 19};
  sizes.resize(32, 5);  // Small boards repeat positions most.
  for (const int size : sizes) {
    script.Expect(fmt::format("boardsize {}", size));
    script.Expect("clear_board");
    // GNU Go forgets moves past its 500th, and superko with them.
    for (Position position(size); !position.game_over() && position.move_number() < 490;) {
      std::string legal;
      for (Point point = 0; point < position.pass(); ++point) {
        if (position.Check(point) == Legality::kLegal) legal += FormatMove(point, size) + ' ';
        repetitions += position.Check(point) == Legality::kRepeatsPosition;
      }
      const std::string_view color = ColorName(position.to_play());
      script.Expect(fmt::format("all_legal {}", color), legal);

      const Move move = test::RandomMove(position, random);
      captures +=
          move != position.pass() && position.board().WouldCapture(move, position.to_play());
      position.Play(move);
      script.Expect(fmt::format("play {} {}", color, FormatMove(move, size)));
      script.ExpectStones(position.board());
    }
  }
  script.Run();
  EXPECT_GT(captures, 200);
  EXPECT_GT(repetitions, 20);
}

TEST(GnuGo, LoadsOurSgf) {
  SKIP_WITHOUT(test::GnuGo());
  const test::TempDir dir;
  GnuGoScript script;
  Random random(2);
  for (const int size : {9, 19}) {
    Board board(size);
    board.Place(size + 1, Color::kBlack);
    GameRecord game{.board_size = size,
                    .komi = 6.5F,
                    .black = "a]\\;B[aa]\xff",
                    .result = "B+R",
                    .nodes = {{.setup = {{Color::kBlack, size + 1}}}}};
    Position position(board, Color::kWhite, game.komi);
    for (int i = 0; i < 101; ++i) {
      const Move move = i == 50 ? position.pass() : test::RandomMove(position, random);
      game.nodes.push_back({.move = PlayerMove{position.to_play(), move}, .comment = "[1]\n)"});
      position.Play(move);
    }
    const Path path = dir / fmt::format("{}.sgf", size);
    test::Write(path, FormatSgf(game));
    script.Expect("loadsgf " + path.string(), "black");
    script.Expect("get_komi", "6.5");
    script.ExpectStones(position.board());
  }
  script.Run();
}

}  // namespace
}  // namespace kifumill::go
