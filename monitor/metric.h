#pragma once

#include <string>
#include <utility>
#include <vector>

namespace kifumill::monitor {

// One reading. /metrics shows it as kifumill_<role>_<name>, and /status.json under <name> unless it
// has a label. Names are ours, in snake case; values of labels may be any text.
struct Metric {
  enum Kind { kCounter, kGauge, kInfo };

  Kind kind;
  std::string name;
  std::string help;
  double value = 0;
  std::string label = {};
  std::string label_value = {};

  // One of several readings that share a name.
  Metric For(std::string key, std::string text) && {
    label = std::move(key);
    label_value = std::move(text);
    return std::move(*this);
  }
};
using Metrics = std::vector<Metric>;

// A total that only grows. /metrics adds "_total" to its name.
inline Metric Counter(std::string name, std::string help, double value) {
  return {Metric::kCounter, std::move(name), std::move(help), value};
}

inline Metric Gauge(std::string name, std::string help, double value) {
  return {Metric::kGauge, std::move(name), std::move(help), value};
}

// A text, such as the current model. /metrics shows it as <name>_info{<name>="text"} 1.
inline Metric Info(const std::string& name, std::string help, std::string text) {
  return {Metric::kInfo, name, std::move(help), 1, name, std::move(text)};
}

}  // namespace kifumill::monitor
