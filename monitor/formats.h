#pragma once

#include <string_view>

#include "monitor/metric.h"

namespace kifumill::monitor {

// Keys may be added to /status.json within a version, but none changes its meaning.
inline constexpr int kStatusVersion = 1;

// Prometheus's text format.
std::string FormatMetrics(std::string_view role, const Metrics& metrics);

// One JSON object: the version, the role, the time, the metrics, and then the members of
// `details`, which is the text of an object or empty.
std::string FormatStatus(std::string_view role, const Metrics& metrics, std::string_view details);

}  // namespace kifumill::monitor
