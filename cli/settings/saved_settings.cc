#include "cli/settings/saved_settings.h"

#include "base/atomic_file.h"
#include "base/random.h"
#include "cli/settings/command_line.h"
#include "cli/settings/flag_file.h"

namespace kifumill::cli {

Path SaveSettings(const Invocation& invocation, const RunDirectory& run) {
  const Command& command = *invocation.command;
  std::string given;
  // As comments, since giving a flag can mean more than its value: it may override a checkpoint's.
  std::string defaults;
  for (const Flag& flag : command.flags) {
    const std::string line = FormatFlagLine(flag.name, FlagValue(flag.name)) + '\n';
    invocation.Has(flag.name) ? given += line : defaults += "# " + line;
  }
  const std::string text = fmt::format(
      "# Settings of 'kifumill {}', format 1, saved by version {}. Reuse them with --flagfile.\n"
      "{}\n# Left at their defaults:\n{}",
      command.name, KIFUMILL_VERSION, given, defaults);

  Path path = run.settings() / fmt::format("{}-{:016x}.flags", command.name, Fingerprint(text));
  if (!LocalFileSystem().Stat(path)) WriteFileAtomically(path, text);
  return path;
}

}  // namespace kifumill::cli
