#include "cli/help.h"

#include <fmt/format.h>
#include <gflags/gflags.h>

#include "base/text.h"
#include "cli/command_line.h"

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

std::string FlagHelp(const Flag& flag) {
  const auto info = gflags::GetCommandLineFlagInfoOrDie(flag.name.c_str());
  std::string text = flag.help.empty() ? info.description : flag.help;
  if (!flag.choices.empty()) text += fmt::format(" One of: {}.", fmt::join(flag.choices, ", "));
  return fmt::format("  --{}={}\n{}\n", flag.name, FlagValue(flag.name), Indented(text));
}

}  // namespace

std::string ProgramHelp() {
  std::string text =
      "kifumill turns CPU time into Go training data, and that data into a stronger player.\n\n"
      "Usage: kifumill COMMAND [FLAGS] [ARGUMENTS]\n\n";
  for (const Command& command : Commands()) {
    text += fmt::format("  {:<10} {}\n", command.name, command.summary);
  }
  return text + "\n'kifumill COMMAND --help' shows a command's flags.\n";
}

std::string CommandHelp(const Command& command) {
  std::string text = fmt::format(
      "{}\n\nUsage: kifumill {} [FLAGS]{}{}\n\nExample:\n  {}\n\nFlags, with their defaults:\n",
      command.summary, command.name, command.arguments.empty() ? "" : " ", command.arguments,
      command.example);
  for (const Flag& flag : command.flags) text += FlagHelp(flag);
  return text + "  --flagfile=\n" +
         Indented("A file of flags, one a line. Those of other commands are passed over.") + '\n';
}

}  // namespace kifumill::cli
