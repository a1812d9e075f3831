#pragma once

#include "cli/command.h"
#include "cli/settings/flag_file.h"

// settings/COMMAND-FINGERPRINT.flags: what each command ran with, as a flag file that repeats it.

namespace kifumill::cli {

// Equal settings share one file, however many processes save them at once.
void SaveSettings(const Invocation& invocation, const store::RunDirectory& run);

struct SavedHeader {
  std::string command;
  int format = 0;
};
// Empty for any other flag file.
std::optional<SavedHeader> ParseSavedHeader(std::string_view text);

// Whether the line sets a path that is written to. Reused, it would write into the old run.
bool NamesDestination(const FlagLine& line);

// What a manifest would hold by now, had the release that saved these files kept one: the defaults
// of the first `run` or `train`, and what each later one was given. Other commands fill the gaps.
// The board, the planes and the network are left to the run's data.
store::Settings SettingsOfOlderRelease(const store::RunDirectory& run);

}  // namespace kifumill::cli
