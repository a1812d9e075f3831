#include "monitor/formats.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <nlohmann/json.hpp>

#include "base/clock.h"

namespace kifumill::monitor {
namespace {

using Json = nlohmann::ordered_json;

// File names need not be UTF-8, but both formats must be.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string AsUtf8(const std::string& text) { return Json::parse(Dump(text)); }

std::string_view Suffix(Metric::Kind kind) {
  return kind == Metric::kCounter ? "_total" : kind == Metric::kInfo ? "_info" : "";
}

Json Number(double value) {
  const bool whole = std::abs(value) < 0x1p53 && value == std::floor(value);
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

}  // namespace

std::string FormatMetrics(std::string_view role, const Metrics& metrics) {
  using prometheus::MetricType;
  std::vector<prometheus::MetricFamily> families;
  for (const Metric& metric : metrics) {
    const std::string name =
        fmt::format("kifumill_{}_{}{}", role, metric.name, Suffix(metric.kind));
    auto family = std::ranges::find(families, name, &prometheus::MetricFamily::name);
    if (family == families.end()) {
      const auto type = metric.kind == Metric::kCounter ? MetricType::Counter : MetricType::Gauge;
      family = families.insert(family, {name, metric.help, type, {}});
    }
    prometheus::ClientMetric& sample = family->metric.emplace_back();
    sample.counter.value = sample.gauge.value = metric.value;
    if (!metric.label.empty()) sample.label.push_back({metric.label, AsUtf8(metric.label_value)});
  }
  return prometheus::TextSerializer().Serialize(families);
}

std::string FormatStatus(std::string_view role, const Metrics& metrics, std::string_view details) {
  Json status = {{"version", kStatusVersion}, {"role", role}, {"time", UnixMicros() / 1'000'000}};
  for (const Metric& metric : metrics) {
    if (metric.kind == Metric::kInfo) status[metric.name] = metric.label_value;
    if (metric.label.empty()) status[metric.name] = Number(metric.value);
  }
  if (!details.empty()) status.update(Json::parse(details));
  return Dump(status) + '\n';
}

}  // namespace kifumill::monitor
