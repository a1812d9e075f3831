#pragma once

#include "gather/gatherer.h"
#include "go/features.h"
#include "monitor/monitor.h"

namespace kifumill::gather {

struct DashboardOptions {
  std::string role = "gather";
  // Of the records' planes, from which the latest games are drawn.
  go::Layout layout = go::Layout::kNhwc;
  // Further readings of the process. Their names must differ from those in docs/monitoring.md.
  std::function<monitor::Metrics()> more_metrics = {};
};

// The run as `gatherer` sees it, for a Monitor to serve with the status page. The gatherer must
// outlive that Monitor. Requests read the history and a few games, but never the ledger.
monitor::Subject Dashboard(const Gatherer& gatherer, DashboardOptions options = {});

}  // namespace kifumill::gather
