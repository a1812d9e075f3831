#include "settings/options/process.h"

#include "base/random.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "go/sgf/charset.h"
#include "settings/options/slurm.h"

namespace kifumill::settings {

store::RunDirectory RunDirectoryFrom(const Settings& settings) {
  return store::RunDirectory(settings.base_dir.empty() ? "." : settings.base_dir);
}

int ThreadsFrom(const Settings& settings) {
  if (settings.threads > 0) return settings.threads;
  const int cpus = AvailableCpus();
  return std::min(cpus, SlurmCpus().value_or(cpus));
}

uint64_t SeedFrom(const Settings& settings) {
  return settings.seed != 0 ? settings.seed : Entropy();
}

Seconds DurationFrom(const Settings& settings, const std::string& name) {
  if (const auto duration = ParseDuration(settings.Text(name))) return *duration;
  throw UsageError(fmt::format("--{} must be a duration such as 30s, 10m or 2h", name));
}

std::optional<preprocessing::Compression> CompressionFrom(const Settings& settings) {
  return preprocessing::ParseCompression(settings.compression);
}

std::string EncodingFrom(const Settings& settings) {
  if (!settings.encoding.empty() && !go::IsSgfCharset(settings.encoding)) {
    throw UsageError(
        fmt::format("--encoding={} is none that SGF can be in; try shift_jis, gbk, big5, euc-kr, "
                    "latin1 or utf-8",
                    Excerpt(settings.encoding)));
  }
  return settings.encoding;
}

}  // namespace kifumill::settings
