#pragma once

#include <stop_token>

#include "base/error.h"
#include "store/run_directory.h"

namespace kifumill::gather {

struct SampleOptions {
  store::RunDirectory run;
  int64_t window = 500'000;
  int64_t examples = 0;  // 0 takes the whole window.
  Path output;
  int shards = 1;
  size_t memory_bytes = size_t{1024} << 20;
  int threads = 1;
  uint64_t seed = 0;
};

struct SampleSummary {
  int64_t examples = 0;
  int64_t window = 0;  // Short of the option if the chunks hold fewer examples.
  std::vector<Path> files = {};
  std::vector<Error> skipped = {};  // Damaged chunks, which count for nothing.
};

// Throws if there are no chunks, or the output would be among them.
void CheckCanSample(const SampleOptions& options);

// Draws examples from the newest in the chunks, uniformly and without replacement, and writes them
// in uniformly random order. Shards differ in size by one at most, and "a.tfrecord.zz" becomes
// "a-00000-of-00004.tfrecord.zz". Each file appears whole, and none before all are written.
SampleSummary Sample(const SampleOptions& options, const std::stop_token& stop = {});

}  // namespace kifumill::gather
