#pragma once

#include <limits>

#include "net/compiled_model.h"
#include "preprocessing/record_files.h"

namespace kifumill::train {

struct Validation {
  int64_t examples = 0;
  double policy_loss = 0;
  double value_loss = 0;
  // How often the network's first choice is one that the target ranks first.
  double top1 = 0;
  int64_t skipped_files = 0;
};

struct ValidationOptions {
  go::Layout layout = go::Layout::kNhwc;  // Of the records.
  std::optional<preprocessing::Compression> compression = {};
  // No further file is begun once this many examples are in.
  int64_t enough_examples = std::numeric_limits<int64_t>::max();
  int threads = 1;
};

// Mean losses over the files. One that is damaged, or does not fit the model, is named in the log
// and left out whole.
Validation Validate(const net::CompiledModel& model, std::span<const Path> files,
                    const ValidationOptions& options);

}  // namespace kifumill::train
