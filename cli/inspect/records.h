#pragma once

#include <span>

#include "cli/command.h"

// The part of `inspect` that is about record files.

namespace kifumill::cli {

// Throws unless --output is empty, or names a new file of records.
void CheckSalvageFile(const Settings& settings);

// Prints one report on all the files and folders in `paths`. Returns the exit status.
int InspectRecords(const Settings& settings, std::span<const std::string> paths);

}  // namespace kifumill::cli
