#include "store/seed_claims.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/random.h"
#include "store/run_parts.h"

namespace kifumill::store {

int64_t ClaimSeed(const Path& games_folder, uint64_t seed, std::string_view worker_id,
                  FileSystem& fs) {
  const auto place = PlaceOf(games_folder);
  if (!place) return 0;
  const Path folder = place->base / ".seeds";
  CreateDirectories(folder, fs);
  for (int64_t number = 0;; ++number) {
    const Path claim = folder / fmt::format("{}-{:016x}-{}", seed, Fingerprint(worker_id), number);
    try {
      fs.Create(claim)->Close();
    } catch (const Error&) {
      if (fs.Stat(claim)) continue;
      throw;
    }
    fs.SyncDirectory(folder);
    return number;
  }
}

}  // namespace kifumill::store
