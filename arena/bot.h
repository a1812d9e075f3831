#pragma once

#include "arena/ending/playouts.h"
#include "arena/searcher.h"

namespace kifumill::arena {

// How a game will be counted, which decides when it is safe to pass.
enum class Counting {
  kAsItStands,    // Every stone on the board lives, as among programs.
  kAfterCleanUp,  // The same, and dead stones are captured even if the count does not need it.
  kByAgreement,   // The players agree on the dead stones, as people do.
};

// A Searcher that knows when to pass and to resign in Go.
class Bot : public Searcher {
 public:
  using Searcher::Searcher;

  const go::Position& position() const { return go::AsGo(search_.position()); }

  // White expects to be behind for long in a game with a `handicap`.
  void SetPosition(const go::Position& position, int handicap = 0);
  // These hold for all later searches.
  void SetBans(std::vector<mcts::Ban> bans) { search_.SetBans(std::move(bans)); }
  void SetCounting(Counting counting);
  // After Think. Empty to resign. Near the end of a game it judges the board, until `stop_judging`,
  // and may then search a pass or an invasion, until `stop_searching`.
  std::optional<go::Move> ChooseMove(const Interrupt& stop_judging = {},
                                     const Interrupt& stop_searching = {});
  // In the opening, one of the moves that the search finds about as good as `best`, drawn by their
  // visits. A symmetric network has no other luck, and would lose the same game again and again.
  go::Move Varied(go::Move best);

 private:
  mcts::Search SearchAside(const go::Position& root, const Interrupt& interrupt);

  Counting counting_ = Counting::kAsItStands;
  int handicap_ = 0;
};

}  // namespace kifumill::arena
