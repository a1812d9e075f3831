#include <glog/logging.h>
#include <nlohmann/json.hpp>

#include "cli/options/process.h"
#include "cli/signals.h"
#include "gather/sample.h"

namespace kifumill::cli {
namespace {

int RunSample(const gather::SampleOptions& options) {
  const StopOnSignal signals;
  const Stopwatch stopwatch;
  const gather::SampleSummary summary = gather::Sample(options, signals.token());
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

Job PrepareSample(Invocation& /*invocation*/) {
  // Readers choose the compression by the extension.
  if (Path(FLAGS_output).extension() != ".zz") {
    throw UsageError(
        fmt::format("--output must name a file that ends in {}", store::kRecordExtension));
  }
  const gather::SampleOptions options = {.run = RunDirectoryFromFlags(),
                                         .window = FLAGS_window,
                                         .examples = FLAGS_num_examples,
                                         .output = FLAGS_output,
                                         .shards = FLAGS_shards,
                                         .memory_bytes = static_cast<size_t>(FLAGS_memory_mb) << 20,
                                         .threads = ThreadsFromFlags(),
                                         .seed = SeedFromFlags()};
  CheckCanSample(options);
  return [=] { return RunSample(options); };
}

const Registration kSampleCommand({
    .name = "sample",
    .summary = "Write a shuffled sample of the newest examples, as one large chunk.",
    .example = "kifumill sample --base_dir=run --num_examples=200000 --output=golden.tfrecord.zz",
    .flags = {{"base_dir"},
              {.name = "window", .help = "How many of the newest examples to draw from."},
              {"num_examples"},
              {"output"},
              {"shards"},
              {"memory_mb"},
              {"threads"},
              {"seed"},
              {"strict"},
              {"json"}},
    .prepare = PrepareSample,
});

}  // namespace
}  // namespace kifumill::cli
