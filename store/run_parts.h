#pragma once

// A run holds each training example twice, in a game and in a chunk, and the holdout beside them.
// Whoever is given its folder wants only one of the three.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/file_system.h"

namespace kifumill::store {

enum class Part { kGames, kChunks, kHoldout };

struct PlaceInRun {
  Path base;  // Absolute.
  Part part;
};

// Empty unless `path` is at or below a data/selfplay, data/training_chunks or data/holdout.
std::optional<PlaceInRun> PlaceOf(const Path& path);

// Expands FILE_OR_DIR arguments as FindRecordFiles does, and gives each file once. Of a folder that
// holds a run's data, it takes only the `wanted` part, or the games if the chunks are wanted and
// there are none. Throws if the arguments name several parts of one run.
std::vector<Path> FindExamples(std::span<const std::string> arguments, Part wanted);

}  // namespace kifumill::store
