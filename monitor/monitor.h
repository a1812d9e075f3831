#pragma once

#include "monitor/http_server.h"
#include "monitor/metric.h"

namespace kifumill::monitor {

// What a process shows of itself. The functions are called on the server's thread, for each
// request, so what they read must be atomic or locked.
struct Subject {
  std::string role;  // The command, such as "gather".
  std::function<Metrics()> metrics;
  // Why the process cannot do its work; empty while it can.
  std::function<std::string()> trouble = {};
  // The text of a JSON object with more for /status.json. With it, / serves the status page.
  std::function<std::string()> details = {};
};

// Serves /healthz, /metrics and /status.json for as long as it lives:
//
//   const Monitor monitor("8080", {"selfplay", [&] {
//     return Metrics{Counter("games", "Games finished.", games.load())};
//   }});
class Monitor {
 public:
  // Logs its address. See HttpServer for the forms of `address`.
  Monitor(std::string_view address, Subject subject, HttpOptions options = {});

  const std::string& url() const { return server_.url(); }
  bool is_on_loopback() const { return server_.is_on_loopback(); }

 private:
  Response Respond(std::string_view path);
  std::string Status();
  Metrics ReadMetrics() const;

  const Subject subject_;
  const Stopwatch uptime_;
  std::string status_;
  double status_seconds_ = 0;  // That it took to make.
  Stopwatch status_age_;
  HttpServer server_;
};

}  // namespace kifumill::monitor
