#include "base/alarm.h"

#include "tests/support/testing.h"

namespace kifumill {
namespace {

TEST(Alarm, StopsWhenItsTimeIsUp) {
  const Alarm alarm(Seconds(0.001));
  EXPECT_FALSE(SleepFor(Seconds(600), alarm.token()));
}

TEST(Alarm, PassesAnEarlierStopOn) {
  for (const std::optional<Seconds> after : {std::optional(Seconds(600)), {}}) {
    std::stop_source user;
    const Alarm alarm(after, user.get_token());
    EXPECT_FALSE(alarm.token().stop_requested());
    user.request_stop();
    EXPECT_TRUE(alarm.token().stop_requested());
  }
}

}  // namespace
}  // namespace kifumill
