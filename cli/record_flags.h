#pragma once

#include "cli/command.h"
#include "preprocessing/record_files.h"

namespace kifumill::cli {

// --compression, for every command that reads the user's records.
Flag CompressionFlag();
// Empty for "auto", which goes by each file's extension.
std::optional<preprocessing::Compression> CompressionFromFlags();

}  // namespace kifumill::cli
