#include "cli/options/process.h"

#include "base/random.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "cli/slurm.h"

namespace kifumill::cli {

store::RunDirectory RunDirectoryFromFlags() {
  return store::RunDirectory(FLAGS_base_dir.empty() ? "." : FLAGS_base_dir);
}

int ThreadsFromFlags() {
  if (FLAGS_threads > 0) return FLAGS_threads;
  const int cpus = AvailableCpus();
  return std::min(cpus, SlurmCpus().value_or(cpus));
}

uint64_t SeedFromFlags() { return FLAGS_seed != 0 ? FLAGS_seed : Entropy(); }

Seconds DurationFlag(const std::string& name) {
  if (const auto duration = ParseDuration(FlagValue(name))) return *duration;
  throw UsageError(fmt::format("--{} must be a duration such as 30s, 10m or 2h", name));
}

std::optional<preprocessing::Compression> CompressionFromFlags() {
  return preprocessing::ParseCompression(FLAGS_compression);
}

void CheckListenFlag() {
  if (FLAGS_listen.empty() || monitor::IsListenAddress(FLAGS_listen)) return;
  throw UsageError(fmt::format("--listen must be HOST:PORT or a port, not \"{}\"", FLAGS_listen));
}

void CheckCanListen() {
  if (FLAGS_listen.empty()) return;
  const monitor::HttpServer trial(FLAGS_listen, [](std::string_view) {
    return monitor::Response{.status = 503, .body = "starting\n"};
  });
}

std::unique_ptr<monitor::Monitor> Listen(monitor::Subject subject) {
  if (FLAGS_listen.empty()) return nullptr;
  monitor::HttpLimits limits;
  for (const std::string_view host : Split(FLAGS_allowed_hosts, ", ")) {
    limits.hosts.emplace_back(host);
  }
  return std::make_unique<monitor::Monitor>(FLAGS_listen, std::move(subject), std::move(limits));
}

}  // namespace kifumill::cli
