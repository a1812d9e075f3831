#include "cli/options/process.h"

#include <glog/logging.h>

#include "base/random.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "cli/slurm.h"
#include "go/sgf/charset.h"

namespace kifumill::cli {
namespace {

Path KeyFile() { return FLAGS_tls_key.empty() ? FLAGS_tls_cert : FLAGS_tls_key; }

}  // namespace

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

std::string EncodingFromFlags() {
  if (!FLAGS_encoding.empty() && !go::IsSgfCharset(FLAGS_encoding)) {
    throw UsageError(
        fmt::format("--encoding={} is none that SGF can be in; try shift_jis, gbk, big5, euc-kr, "
                    "latin1 or utf-8",
                    Excerpt(FLAGS_encoding)));
  }
  return FLAGS_encoding;
}

void CheckListenFlag() {
  if (FLAGS_listen.empty()) return;
  if (!monitor::IsListenAddress(FLAGS_listen)) {
    throw UsageError(fmt::format("--listen must be HOST:PORT or a port, not \"{}\"", FLAGS_listen));
  }
  if (FLAGS_tls_cert.empty() && !FLAGS_tls_key.empty()) {
    throw UsageError("--tls_key needs --tls_cert");
  }
  if (!FLAGS_tls_cert.empty()) monitor::CheckCertificate(FLAGS_tls_cert, KeyFile());
}

void CheckCanListen() {
  if (FLAGS_listen.empty()) return;
  const monitor::HttpServer trial(FLAGS_listen, [](std::string_view) {
    return monitor::Response{.status = 503, .body = "starting\n"};
  });
}

monitor::HttpOptions HttpFromFlags() {
  monitor::HttpOptions options = {.certificate = FLAGS_tls_cert, .key = KeyFile()};
  for (const std::string_view host : Split(FLAGS_allowed_hosts, ", ")) {
    options.hosts.emplace_back(host);
  }
  return options;
}

std::unique_ptr<monitor::Monitor> Listen(monitor::Subject subject, remote::Home* home) {
  if (FLAGS_listen.empty()) return nullptr;
  monitor::HttpOptions options = HttpFromFlags();
  if (home) home->Equip(options);
  auto monitor = std::make_unique<monitor::Monitor>(FLAGS_listen, std::move(subject), options);
  LOG_IF(WARNING, options.service && FLAGS_tls_cert.empty() && !monitor->is_on_loopback())
      << "Without --tls_cert, anyone on the way to a worker can read its token";
  LOG_IF(INFO, options.service && monitor->is_on_loopback())
      << "Only workers on this machine can join; --listen=0.0.0.0:PORT admits others";
  return monitor;
}

}  // namespace kifumill::cli
