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
constexpr std::array<PageFile, 5> kPageFiles = {{
    {"/", "text/html; charset=utf-8",
#include "page/index.html.inc"
    }, {"/page.css", "text/css; charset=utf-8",
#include "page/page.css.inc"
    }, {"/page.js", kScript,
#include "page/page.js.inc"
    }, {"/charts.js", kScript,
#include "page/charts.js.inc"
    }, {"/board.js", kScript,
#include "page/board.js.inc"
    }}};
// clang-format on

}  // namespace

Monitor::Monitor(std::string_view address, Subject subject)
    : subject_(std::move(subject)),
      server_(address, [this](std::string_view path) { return Respond(path); }) {
  LOG(INFO) << "listening on " << url();
}

Response Monitor::Respond(std::string_view path) const {
  if (path == "/healthz") {
    const std::string trouble = subject_.trouble ? subject_.trouble() : "";
    if (trouble.empty()) return {.body = "ok\n"};
    return {.status = 503, .body = trouble + '\n'};
  }
  if (path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
            .body = FormatMetrics(subject_.role, ReadMetrics())};
  }
  if (path == "/status.json") {
    const std::string details = subject_.details ? subject_.details() : "";
    return {.content_type = "application/json",
            .body = FormatStatus(subject_.role, ReadMetrics(), details)};
  }
  for (const PageFile& file : kPageFiles) {
    if (subject_.details && path == file.path) return {200, file.content_type, file.text};
  }
  return {.status = path == "/" ? 200 : 404, .body = "See /healthz, /metrics and /status.json.\n"};
}

Metrics Monitor::ReadMetrics() const {
  Metrics metrics = subject_.metrics();
  metrics.push_back(
      Gauge("uptime_seconds", "Time since the process started.", std::floor(uptime_.seconds())));
  return metrics;
}

}  // namespace kifumill::monitor
