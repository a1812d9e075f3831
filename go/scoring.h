#pragma once

#include "go/board.h"

namespace kifumill::go {

// Whose each point is. kEmpty means nobody's.
using Ownership = std::array<Color, kMaxPoints>;

// Tromp-Taylor: every stone counts, and so do empty points that reach one colour only.
Ownership AreaOwnership(const Board& board);

// Black's points less White's, less komi.
float Score(const Ownership& ownership, float komi);
inline float AreaScore(const Board& board, float komi) { return Score(AreaOwnership(board), komi); }

// +1 if Black won, -1 if White did, 0 for a draw.
constexpr float OutcomeOf(float score) { return score > 0 ? 1.0F : score < 0 ? -1.0F : 0.0F; }

// "B+3.5", "W+12" or "0", as SGF and GTP spell a score.
std::string FormatScore(float score);

}  // namespace kifumill::go
