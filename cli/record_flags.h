#pragma once

#include "cli/command.h"
#include "go/features.h"
#include "preprocessing/record_files.h"

namespace kifumill::cli {

// --compression, for every command that reads the user's records.
Flag CompressionFlag();
// Empty for "auto", which goes by each file's extension.
std::optional<preprocessing::Compression> CompressionFromFlags();

// --input_layout, for a command that reads records into a model.
Flag RecordLayoutFlag();
go::Layout RecordLayoutFromFlags(const Invocation& invocation, go::Layout of_model);

}  // namespace kifumill::cli
