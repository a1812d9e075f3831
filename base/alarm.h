#pragma once

#include <functional>
#include <thread>

#include "base/clock.h"

namespace kifumill {

// A stop that comes after so long, or sooner if another does.
class Alarm {
 public:
  explicit Alarm(std::optional<Seconds> after, const std::stop_token& sooner = {})
      : pass_on_(sooner, [this] { source_.request_stop(); }),
        timer_([this, after](const std::stop_token& cancelled) {
          if (after && SleepFor(*after, cancelled)) source_.request_stop();
        }) {}

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> pass_on_;
  std::jthread timer_;
};

}  // namespace kifumill
