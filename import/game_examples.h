#pragma once

#include "go/features.h"
#include "go/game_record.h"
#include "preprocessing/example.h"

namespace kifumill::importer {

// Of the board size, stones and moves alone, so equal for copies of a game however they are
// spelled.
uint64_t GameFingerprint(const go::GameRecord& game);

// One example for each move, whose policy is that move. Throws as go::Replay does.
std::vector<preprocessing::Example> ExamplesOfGame(const go::GameRecord& game, float outcome,
                                                   go::FeatureSet features, go::Layout layout);

}  // namespace kifumill::importer
