#include "cli/shared_flags.h"

#include <nlohmann/json.hpp>

#include "base/random.h"
#include "base/thread_pool.h"
#include "cli/slurm.h"
#include "go/move.h"

DEFINE_string(base_dir, ".", "The run directory, which supplies every path.");
DEFINE_int32(board_size, 9, "The size of the board.");
DEFINE_string(checkpoint, "", "A checkpoint's prefix, or a folder whose newest one is taken.");
DEFINE_string(holdout_dir, "", "Replaces data/holdout/$MODEL in the run directory.");
DEFINE_double(holdout_pct, 0.05, "The fraction of games held out from training, from 0 to 1.");
DEFINE_string(input_features, "agz", "The feature planes.");
DEFINE_string(input_layout, "nhwc", "The order of the planes in records and in a model's input.");
DEFINE_bool(json, false, "Print the summary as one line of JSON.");
DEFINE_string(listen, "", "Serve status and metrics at HOST:PORT; a bare port is on loopback.");
DEFINE_string(output, "", "The file to write.");
DEFINE_string(output_dir, "", "Replaces data/selfplay/$MODEL in the run directory.");
DEFINE_uint64(seed, 0, "Makes the random choices repeatable; 0 takes a fresh seed.");
DEFINE_bool(strict, false, "Exit with status 1 if any file was skipped.");
DEFINE_int32(threads, 0, "Threads to work on; 0 takes one for each CPU that we may use.");
DEFINE_int64(window, 500'000, "How many of the newest examples to draw from.");

namespace kifumill::cli {

Flag BoardSizeFlag() { return {"board_size", go::kMinBoardSize, go::kMaxBoardSize}; }
Flag InputFeaturesFlag() {
  return {.name = "input_features", .choices = {"agz", "mlperf07", "tactics"}};
}
Flag InputLayoutFlag() { return {.name = "input_layout", .choices = {"nhwc", "nchw"}}; }
Flag ThreadsFlag() { return {"threads", 0, 1024}; }

RunDirectory RunDirectoryFromFlags() {
  return RunDirectory(FLAGS_base_dir.empty() ? "." : FLAGS_base_dir);
}

int ThreadsFromFlags() {
  if (FLAGS_threads > 0) return FLAGS_threads;
  const int cpus = AvailableCpus();
  return std::min(cpus, SlurmCpus().value_or(cpus));
}

uint64_t SeedFromFlags() { return FLAGS_seed != 0 ? FLAGS_seed : Entropy(); }

Seconds DurationFlag(std::string_view flag, const std::string& value) {
  if (const auto duration = ParseDuration(value)) return *duration;
  throw UsageError(
      fmt::format("--{} must be a duration such as 30s, 10m or 2h, not \"{}\"", flag, value));
}

void PrintSummary(const nlohmann::ordered_json& summary, std::string_view text) {
  // File names need not be UTF-8.
  constexpr auto kReplace = nlohmann::json::error_handler_t::replace;
  fmt::print("{}\n", FLAGS_json ? summary.dump(-1, ' ', false, kReplace) : text);
}

int BatchStatus(int64_t used, int64_t skipped) {
  return skipped > 0 && (FLAGS_strict || used == 0) ? 1 : 0;
}

}  // namespace kifumill::cli
