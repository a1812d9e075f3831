#pragma once

#include <cstdint>
#include <string_view>

#include "base/file_system.h"

namespace kifumill::store {

// Workers with one seed and one id would play the same games, whether side by side or one after the
// other. So each claims a number in the run that its games go to: 0 for the first, 1 for the next.
// Outside a run it is always 0.
int64_t ClaimSeed(const Path& games_folder, uint64_t seed, std::string_view worker_id,
                  FileSystem& fs);

}  // namespace kifumill::store
