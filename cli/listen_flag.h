#pragma once

#include "cli/shared_flags.h"
#include "monitor/monitor.h"

namespace kifumill::cli {

// --listen, which may be empty. Throws UsageError if it is no address.
inline std::string ListenAddressFromFlags() {
  if (FLAGS_listen.empty() || monitor::IsListenAddress(FLAGS_listen)) return FLAGS_listen;
  throw UsageError(fmt::format("--listen must be HOST:PORT or a port, not \"{}\"", FLAGS_listen));
}

}  // namespace kifumill::cli
