#pragma once

#include <gflags/gflags.h>
#include <nlohmann/json_fwd.hpp>

#include "base/clock.h"
#include "cli/command.h"
#include "store/run_directory.h"

// Flags that several unrelated commands take. A flag of one command is defined in its file.

DECLARE_string(base_dir);
DECLARE_int32(board_size);
DECLARE_string(checkpoint);
DECLARE_string(holdout_dir);
DECLARE_double(holdout_pct);
DECLARE_string(input_features);
DECLARE_string(input_layout);
DECLARE_bool(json);
DECLARE_string(listen);
DECLARE_string(output);
DECLARE_string(output_dir);
DECLARE_bool(strict);
DECLARE_int64(window);

namespace kifumill::cli {

// With their ranges.
Flag BoardSizeFlag();
Flag InputFeaturesFlag();
Flag InputLayoutFlag();
Flag ThreadsFlag();

RunDirectory RunDirectoryFromFlags();
// --threads, or the number of CPUs that the kernel and the scheduler allow.
int ThreadsFromFlags();
// --seed, or a random one.
uint64_t SeedFromFlags();
// Throws UsageError, naming `flag`, if `value` is no duration.
Seconds DurationFlag(std::string_view flag, const std::string& value);

// Prints a command's result: `summary` on one line with --json, and otherwise `text`.
void PrintSummary(const nlohmann::ordered_json& summary, std::string_view text);

// The exit status of a batch job that could use `used` inputs and skipped `skipped`.
int BatchStatus(int64_t used, int64_t skipped);

}  // namespace kifumill::cli
