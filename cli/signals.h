#pragma once

#include <memory>
#include <stop_token>

namespace kifumill::cli {

// While this lives, the first SIGINT or SIGTERM requests a stop, and a second kills the process.
class StopOnSignal {
 public:
  StopOnSignal();
  ~StopOnSignal();

  std::stop_token token() const { return source_.get_token(); }

 private:
  struct Listener;
  std::stop_source source_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace kifumill::cli
