#include "go/opening_book.h"
#include "go/replay.h"
#include "go/sgf/reader.h"
#include "go/sgf/writer.h"
#include "tests/support/testing.h"

namespace kifumill::go {
namespace {

TEST(Opening, EndsWhereItsGameDoesAndOutlivesSgf) {
  for (const auto& [sgf, moves] :
       std::vector<std::pair<std::string, size_t>>{{"(;SZ[9])", 0},
                                                   {"(;SZ[9];W[ee];B[cc])", 2},
                                                   {"(;SZ[9]HA[2]AB[cc][gg])", 0},
                                                   {"(;SZ[9]AB[cc]AW[gg]PL[W];W[ee])", 1},
                                                   {"(;SZ[9]HA[2];B[cc];B[gg];W[ee])", 2},
                                                   {"(;SZ[9];B[cc];W[gg];AE[cc]AB[dd];B[ee])", 1},
                                                   {"(;SZ[9];B[ba];W[aa];B[ab];W[])", 4}}) {
    const GameRecord game = SgfReader(sgf).Next();
    const Opening opening = OpeningOf(game);
    EXPECT_EQ(opening.moves.size(), moves) << sgf;
    const std::string written = FormatSgf({.board_size = 9, .nodes = opening.Nodes()});
    for (const Position& position : {opening.End(9, 0), Replay(SgfReader(written).Next())}) {
      EXPECT_EQ(position.board().hash(), Replay(game).board().hash()) << sgf;
      EXPECT_EQ(position.to_play(), Replay(game).to_play()) << sgf;
      EXPECT_EQ(position.to_play(), opening.to_play()) << sgf;
    }
  }
}

TEST(OpeningBook, NamesWhatItCannotUse) {
  EXPECT_ERROR(OpeningBook("(;SZ[9])(;SZ[9];B[];W[])", "book", 9),
               "book: game 2: it is over after move 2");
  EXPECT_ERROR(OpeningBook("(;SZ[9];B[aa];W[aa])", "book", 9), "book: game 1: move 2");
  EXPECT_ERROR(OpeningBook("(;SZ[13])(;SZ[19])", "book", 9), "board size 9, only for 13, 19");
  EXPECT_ERROR(OpeningBook("(;SZ[9]HA[12])", "book", 9), "no AB places them");
  EXPECT_ERROR(OpeningBook("text", "book", 9), "book: ");
}

TEST(OpeningBook, TheShippedOnesHaveDistinctPositionsAndEachSeedTakesThemAll) {
  for (const int size : {9, 13, 19}) {
    const OpeningBook book(test::SourceFile("openings"), size);
    EXPECT_GE(book.size(), 150);
    for (uint64_t seed = 0; seed < 5; ++seed) {
      std::set<uint64_t> seen;
      for (size_t i = 0; i < book.size(); ++i)
        seen.insert(book.At(i, seed).End(size, 0).board().hash());
      EXPECT_EQ(seen.size(), book.size());
    }
  }
}

}  // namespace
}  // namespace kifumill::go
