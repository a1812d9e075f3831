#pragma once

#include <memory>
#include <stop_token>

namespace kifumill::cli {

// While this lives, SIGINT or SIGTERM requests a stop. Another, a second or more later, kills the
// process.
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
