#include "cli/help/help.h"

#include <fmt/ranges.h>
#include <gflags/gflags.h>

#include "base/text.h"
#include "cli/settings/inheritance.h"
#include "core/kernels/extensions.h"

namespace kifumill::cli {
namespace {

std::string Indented(std::string_view text) {
  constexpr size_t kColumns = 80;
  constexpr std::string_view kIndent = "     ";
  std::string wrapped(kIndent);
  size_t line_start = 0;
  for (const std::string_view word : Split(text, " ")) {
    if (wrapped.size() - line_start + word.size() >= kColumns) {
      line_start = wrapped.size() + 1;
      wrapped.append("\n").append(kIndent);
    }
    wrapped.append(" ").append(word);
  }
  return wrapped;
}

}  // namespace

std::string Usage(const Command& command) {
  return fmt::format("kifumill {} [FLAGS]{}{}", command.name, command.arguments.empty() ? "" : " ",
                     command.arguments);
}

std::string Meaning(const Flag& flag) {
  const Setting setting = flag.setting();
  if (setting.choices.empty()) return setting.help;
  return fmt::format("{} One of: {}.", setting.help, fmt::join(setting.choices, ", "));
}

std::string ProgramHelp() {
  std::string text =
      "kifumill turns CPU time into Go training data, and that data into a stronger player.\n\n"
      "Usage: kifumill COMMAND [FLAGS] [ARGUMENTS]\n\n";
  for (const Command& command : Commands()) {
    text += fmt::format("  {:<10} {}\n", command.name, command.summary);
  }
  text += "\n'kifumill COMMAND --help' shows a command's flags.\n\n";
  for (const auto& [usage, meaning] : kProgramOptions) {
    text += fmt::format("kifumill {:<24} {}\n", usage, meaning);
  }
  return text;
}

std::string CommandHelp(const Command& command) {
  ApplyDefaults(command);
  std::string own;
  std::string inherited;
  for (const Flag& flag : command.flags) {
    (flag.is_inherited() ? inherited : own) +=
        fmt::format("  --{}={}\n{}\n", flag.name, FlagValue(flag.name), Indented(Meaning(flag)));
  }
  std::string text = fmt::format(
      "{}\n\nUsage: {}\n\nExample:\n  {}\n\nFlags, with their defaults:\n{}  --flagfile=\n{}\n",
      command.summary, Usage(command), command.example, own,
      Indented("A file of flags, one a line. Those of other commands are passed over."));
  if (inherited.empty()) return text;
  return fmt::format("{}\nSettings that come from the run unless given{}:\n{}", text,
                     command.owns_run ? ", and are then stored in it" : "", inherited);
}

std::string Version() {
  return fmt::format(
      "kifumill {}\nkernels: {}{}{}{}\n", KIFUMILL_VERSION, core::Name(core::BestKernelPath()),
      core::HasDots(core::BestKernelPath()) ? " vnni" : "", core::SupportsBf16() ? " bf16" : "",
      core::HasAmx(core::BestKernelPath()) ? " amx" : "");
}

}  // namespace kifumill::cli
