#include "monitor/monitor.h"

#include <array>
#include <cmath>

#include <glog/logging.h>

#include "monitor/formats.h"

namespace kifumill::monitor {
namespace {

struct PageFile {
  std::string_view path;
  const char* content_type;
  const char* text;
};

constexpr const char* kScript = "text/javascript; charset=utf-8";

// clang-format off
constexpr std::array<PageFile, 7> kPageFiles = {{
    {"/", "text/html; charset=utf-8",
#include "page/index.html.inc"
    }, {"/page.css", "text/css; charset=utf-8",
#include "page/page.css.inc"
    }, {"/page.js", kScript,
#include "page/page.js.inc"
    }, {"/charts.js", kScript,
#include "page/charts.js.inc"
    }, {"/curves.js", kScript,
#include "page/curves.js.inc"
    }, {"/elements.js", kScript,
#include "page/elements.js.inc"
    }, {"/board.js", kScript,
#include "page/board.js.inc"
    }}};
// clang-format on

}  // namespace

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
  for (const PageFile& file : kPageFiles) {
    if (subject_.details && path == file.path) return {200, file.content_type, file.text};
  }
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
