#pragma once

#include "remote/home/home.h"
#include "remote/worker/membership.h"
#include "settings/invocation.h"

// From the flags to the two sides of a run with workers elsewhere.

namespace kifumill::settings {

// Those of a command that can be a run's home, and those of a worker that can join one.
Flags HomeFlags();
Flags JoiningFlags();

// Empty without --token_file and --bucket. It asks the bucket nothing.
std::optional<remote::HomeOptions> HomeFrom(const Invocation& invocation);
// Throws if the bucket turns us away or is another run's. One that is absent may yet come.
void CheckBucket(const std::optional<remote::HomeOptions>& home, const std::stop_token& stop);

// For an invocation that JoinsRun. It asks the run nothing.
remote::MembershipOptions MembershipFrom(const Settings& settings);

}  // namespace kifumill::settings
