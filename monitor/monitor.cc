#include "monitor/monitor.h"

#include <cmath>

#include <glog/logging.h>

#include "monitor/formats.h"
#include "monitor/page_files.h"

namespace kifumill::monitor {

Monitor::Monitor(std::string_view address, Subject subject, HttpOptions options)
    : subject_(std::move(subject)),
      server_(
          address, [this](std::string_view path) { return Respond(path); }, std::move(options)) {
  LOG(INFO) << "listening on " << url();
}

Response Monitor::Respond(std::string_view path) {
  if (path == "/healthz") {
    const std::string trouble = subject_.trouble ? subject_.trouble() : "";
    if (trouble.empty()) return {.body = "ok\n"};
    return {.status = 503, .body = trouble + '\n'};
  }
  if (path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = FormatMetrics(subject_.role, ReadMetrics())};
  }
  if (path == "/status.json") return {.content_type = "application/json", .body = Status()};
  if (auto file = ServeFrom(StatusPageFiles(), path); file && subject_.details) return *file;
  return {.status = path == "/" ? 200 : 404, .body = "See /healthz, /metrics and /status.json.\n"};
}

// That of a long run takes a while to make. Each then serves for twenty times that while, so that
// no number of clients can take the thread from /healthz, or a core from the run.
std::string Monitor::Status() {
  if (status_age_.seconds() >= 20 * status_seconds_) {
    status_age_.Lap();
    status_ =
        FormatStatus(subject_.role, ReadMetrics(), subject_.details ? subject_.details() : "");
    status_seconds_ = status_age_.Lap();
  }
  return status_;
}

Metrics Monitor::ReadMetrics() const {
  Metrics metrics = subject_.metrics();
  metrics.push_back(
      Gauge("uptime_seconds", "Time since the process started.", std::floor(uptime_.seconds())));
  return metrics;
}

}  // namespace kifumill::monitor
