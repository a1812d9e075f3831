#include "gather/sample.h"

#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/shared_flags.h"
#include "cli/signals.h"

DECLARE_int64(memory_mb);
DEFINE_int64(num_examples, 0, "How many examples to draw; 0 takes the whole window.");
DEFINE_int32(shards, 1, "Split the sample into this many files.");

namespace kifumill::cli {
namespace {

int RunSample(const Invocation& /*invocation*/) {
  // Readers choose the compression by the extension.
  if (Path(FLAGS_output).extension() != ".zz") {
    throw UsageError(fmt::format("--output must name a file that ends in {}", kRecordExtension));
  }
  const StopOnSignal signals;
  const Stopwatch stopwatch;
  const gather::SampleSummary summary =
      gather::Sample({.chunks = RunDirectoryFromFlags().chunks(),
                      .window = FLAGS_window,
                      .examples = FLAGS_num_examples,
                      .output = FLAGS_output,
                      .shards = FLAGS_shards,
                      .memory_bytes = static_cast<size_t>(FLAGS_memory_mb) << 20,
                      .threads = ThreadsFromFlags(),
                      .seed = SeedFromFlags()},
                     signals.token());
  for (const Error& error : summary.skipped) LOG(WARNING) << "skipped " << error.what();
  LOG_IF(WARNING, summary.examples < FLAGS_num_examples)
      << "the window holds only " << summary.window << " examples";

  const std::vector<std::string> files(summary.files.begin(), summary.files.end());
  PrintSummary({{"examples", summary.examples},
                {"window", summary.window},
                {"files", files},
                {"skipped", summary.skipped.size()},
                {"seconds", stopwatch.seconds()}},
               fmt::format("wrote {} of the newest {} examples to {}{}", summary.examples,
                           summary.window, files.front(),
                           files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : ""));
  return BatchStatus(summary.examples, std::ssize(summary.skipped));
}

const Registration kSample({
    .name = "sample",
    .summary = "Write a shuffled sample of the newest examples, as one large chunk.",
    .example = "kifumill sample --base_dir=run --num_examples=200000 --output=golden.tfrecord.zz",
    .flags = {{"base_dir"},
              {"window", 1},
              {"num_examples", 0},
              {"output"},
              {"shards", 1, 99'999},
              {"memory_mb", 1, 1 << 24},
              ThreadsFlag(),
              {"seed"},
              {"strict"},
              {"json"}},
    .run = RunSample,
});

}  // namespace
}  // namespace kifumill::cli
