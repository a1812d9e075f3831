#pragma once

#include "base/random.h"
#include "go/evaluator.h"

namespace kifumill::arena {

// Legal moves, none a pass, drawn from the policy of `advisor`. Without one they are drawn evenly
// from the points away from the edge, which more often leaves one side with a lost game.
std::vector<go::Move> RandomOpening(go::Position position, int moves, go::Evaluator* advisor,
                                    Random& random);

}  // namespace kifumill::arena
