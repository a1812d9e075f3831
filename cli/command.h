#pragma once

#include <nlohmann/json_fwd.hpp>

#include "settings/invocation.h"

namespace kifumill::cli {

using settings::Command;
using settings::Flag;
using settings::Flags;
using settings::FlagsOf;
using settings::Given;
using settings::Group;
using settings::Invocation;
using settings::Job;
using settings::Join;
using settings::Settings;
using settings::StoredFlags;
using settings::UsageError;

// Each command's file defines one of these.
struct Registration {
  explicit Registration(Command command);
};

// Sorted by name.
const std::vector<Command>& Commands();

// Prints a command's result: `summary` on one line with --json, and otherwise `text`.
void PrintSummary(const Settings& settings, const nlohmann::ordered_json& summary,
                  std::string_view text);

// The exit status of a batch job that could use `used` inputs and skipped `skipped`.
int BatchStatus(const Settings& settings, int64_t used, int64_t skipped);

}  // namespace kifumill::cli
