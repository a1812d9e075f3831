#pragma once

#include "go/evaluator.h"
#include "mcts/search.h"

// When to end a game. The search knows only Tromp-Taylor's count, and cares only for the win, so
// these may play another move than the one in its `result`.

namespace kifumill::arena {

// Does not pass while a count of the stones as they stand would lose a game that is not clearly
// lost, and with `clean_up`, not while dead stones remain.
go::Move MoveAgainstPrograms(const mcts::Search& search, const mcts::SearchResult& result,
                             bool clean_up);

// Closes the borders and then passes, and leaves dead stones on the board. After the opponent's
// pass, it also leaves a few points open that cannot change the winner.
go::Move MoveAgainstPeople(const mcts::Search& search, const mcts::SearchResult& result,
                           go::Evaluator& evaluator);

// Whether a game that the search has given up is worth resigning. The search despairs of any
// handicap and knows only one komi, so the game must be well on, and lost by a wide margin.
bool IsHopelessAgainstPeople(const mcts::Search& search, go::Evaluator& evaluator);

}  // namespace kifumill::arena
