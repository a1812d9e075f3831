#pragma once

#include <optional>

#include "base/file_system.h"

namespace kifumill {

// How many CPUs' worth of time the control groups of a process allow it, under cgroup v1 or v2.
// Empty if they set no limit that it can see. `process` is its folder in /proc.
std::optional<double> CpuQuota(const Path& process = "/proc/self");

}  // namespace kifumill
