#include "remote/home/last_use.h"

#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "base/atomic_file.h"
#include "base/files.h"

namespace kifumill::remote {

void CompareWithLastUse(const store::RunDirectory& run, const std::optional<HomeOptions>& home) {
  const Path file = run.remote() / "last_use.json";
  const std::string text = run.fs().Stat(file) ? ReadFile(file, 1 << 20, run.fs()) : "";
  const auto last = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  const auto last_text = [&](const char* key) {
    return last.contains(key) && last[key].is_string() ? last[key].get<std::string>() : "";
  };

  const std::string bucket = home && home->bucket ? home->bucket->url() : "";
  LOG_IF(WARNING, !last_text("bucket").empty() && last_text("bucket") != bucket)
      << "Workers' games may wait in the bucket that this run last had; --bucket="
      << last_text("bucket") << " takes them. If it is done with, remove " << file.string();
  if (!home) return;

  const Path here = weakly_canonical(absolute(run.base()));
  const store::RunDirectory there(last_text("path"), run.fs());
  std::error_code unreadable;
  const bool is_copy = !there.base().empty() && exists(there.remote(), unreadable) &&
                       !equivalent(there.base(), here, unreadable) && ReadRunId(run) &&
                       ReadRunId(run) == ReadRunId(there);
  LOG_IF(WARNING, is_copy) << "This is a copy of " << there.base().string()
                           << ", and takes the games of its workers. To make it a run of its own, "
                           << "remove " << run.remote().string();
  const nlohmann::json now = {{"version", 1},
                              {"path", (is_copy ? there.base() : here).string()},
                              {"bucket", bucket.empty() ? last_text("bucket") : bucket}};
  if (now == last) return;
  WriteFileAtomically(
      file, now.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n', run.fs());
}

}  // namespace kifumill::remote
